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
    if (dot == std::string_view::npos) return name;
    const std::string_view ending = name.substr(dot + 1);
    if (ending.empty() || IsDigit(ending.front()) || !std::ranges::all_of(ending, in_extension)) {
      return name;
    }
    name = name.substr(0, dot);
  }
}

// Text is ordered so: a tilde, then a number or the end, then letters, then the rest.
void AppendRuns(std::string& key, std::string_view rest) {
  constexpr char kTilde = 1;
  constexpr char kNoText = 2;
  constexpr char kNoLetter = '\xff';
  do {
    for (; !rest.empty() && !IsDigit(rest.front()); rest.remove_prefix(1)) {
      if (rest.front() != '~' && !IsAlpha(rest.front())) key += kNoLetter;
      key += rest.front() == '~' ? kTilde : rest.front();
    }
    while (rest.starts_with('0')) rest.remove_prefix(1);
    const std::string_view digits(rest.begin(), std::ranges::find_if_not(rest, IsDigit));
    rest.remove_prefix(digits.size());
    key += kNoText;
    AppendNumberKey(key, digits);
  } while (!rest.empty());
  key += kNoText;
}

}  // namespace

void AppendNumberKey(std::string& key, std::string_view digits) {
  constexpr std::size_t kLongestInByte = 255;
  key.append(digits.size() / kLongestInByte, static_cast<char>(kLongestInByte));
  key += static_cast<char>(digits.size() % kLongestInByte);
  key += digits;
}

void AppendVersionKey(std::string& key, std::string_view name) {
  key += static_cast<char>(NameRank(name));
  AppendRuns(key, Stem(name));
  AppendRuns(key, name);
}

std::weak_ordering CompareVersions(std::string_view left, std::string_view right) {
  std::string left_key;
  std::string right_key;
  AppendVersionKey(left_key, left);
  AppendVersionKey(right_key, right);
  return left_key <=> right_key;
}

}  // namespace shunt
