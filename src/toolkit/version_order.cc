#include "toolkit/version_order.h"

#include <algorithm>

#include "base/text/text.h"

namespace shunt {
namespace {

// The empty name, ".", ".." and other hidden names come first, in that order.
int NameRank(std::string_view name) {
  if (name.empty()) return 0;
  if (name == ".") return 1;
  if (name == "..") return 2;
  return name.front() == '.' ? 3 : 4;
}

// Drops endings such as ".tar.gz".
std::string_view Stem(std::string_view name) {
  const auto in_extension = [](char c) { return IsAlnum(c) || c == '~'; };
  while (true) {
    const std::size_t dot = name.rfind('.');
    if (dot == std::string_view::npos || dot == 0) return name;
    const std::string_view ending = name.substr(dot + 1);
    if (ending.empty() || IsDigit(ending.front()) || !std::ranges::all_of(ending, in_extension)) {
      return name;
    }
    name = name.substr(0, dot);
  }
}

bool StartsWithText(std::string_view rest) { return !rest.empty() && !IsDigit(rest.front()); }

// A tilde, then the end, then a number, then letters, then the rest.
int FirstRank(std::string_view rest) {
  if (rest.empty()) return -1;
  if (rest.front() == '~') return -2;
  if (IsDigit(rest.front())) return 0;
  return static_cast<unsigned char>(rest.front()) + (IsAlpha(rest.front()) ? 0 : 256);
}

// Without leading zeros.
std::string_view TakeNumber(std::string_view& rest) {
  while (rest.starts_with('0')) rest.remove_prefix(1);
  const std::string_view digits(rest.begin(), std::ranges::find_if_not(rest, IsDigit));
  rest.remove_prefix(digits.size());
  return digits;
}

std::weak_ordering CompareRuns(std::string_view left, std::string_view right) {
  while (!left.empty() || !right.empty()) {
    while (StartsWithText(left) || StartsWithText(right)) {
      if (const auto order = FirstRank(left) <=> FirstRank(right); order != 0) return order;
      left.remove_prefix(1);
      right.remove_prefix(1);
    }
    const std::string_view first = TakeNumber(left);
    const std::string_view second = TakeNumber(right);
    if (first.size() != second.size()) return first.size() <=> second.size();
    if (first != second) return first <=> second;
  }
  return std::weak_ordering::equivalent;
}

}  // namespace

std::weak_ordering CompareVersions(std::string_view left, std::string_view right) {
  if (const auto order = NameRank(left) <=> NameRank(right); order != 0) return order;
  if (const auto order = CompareRuns(Stem(left), Stem(right)); order != 0) return order;
  return CompareRuns(left, right);
}

}  // namespace shunt
