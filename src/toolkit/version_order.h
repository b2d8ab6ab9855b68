#pragma once

// The order of `sort -V` and `ls -v`. Any thread may call it.

#include <compare>
#include <string>
#include <string_view>

namespace shunt {

// GNU's version order, of `ls -v` and `sort -V`: runs of digits compare as numbers.
std::weak_ordering CompareVersions(std::string_view left, std::string_view right);

// Appends bytes whose plain order is that order.
void AppendVersionKey(std::string& key, std::string_view name);
// The same for a whole number without leading zeros. No such key is the start of another.
void AppendNumberKey(std::string& key, std::string_view digits);

}  // namespace shunt
