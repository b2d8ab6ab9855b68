#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

namespace shunt::commands::rg {

// The globs of each file type.
using Types = std::map<std::string, std::set<std::string>>;

// Before a name among the additions, it removes that type.
inline constexpr char kClearsType = '\0';

// The built-in types, and those of --type-add. Dies if one of those is malformed.
Types MakeTypes(std::span<const std::string> additions);

}  // namespace shunt::commands::rg
