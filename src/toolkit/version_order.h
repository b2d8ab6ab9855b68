#pragma once

// The order of `sort -V` and `ls -v`. Any thread may call it.

#include <compare>
#include <string_view>

namespace shunt {

// GNU's version order, of `ls -v` and `sort -V`: runs of digits compare as numbers.
std::weak_ordering CompareVersions(std::string_view left, std::string_view right);

}  // namespace shunt
