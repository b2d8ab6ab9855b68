#include "base/regex/char_set.h"

#include <algorithm>

namespace shunt::regex {
namespace {

constexpr char32_t kAsciiEnd = 0x80;

}  // namespace

void CharSet::AddBytes(unsigned first, unsigned last) {
  std::fill(bytes_.begin() + first, bytes_.begin() + last + 1, true);
}

void CharSet::AddCharacters(char32_t first, char32_t last) {
  if (first < kAsciiEnd) AddBytes(first, std::min<char32_t>(last, kAsciiEnd - 1));
  if (last >= kAsciiEnd) ranges_.emplace_back(std::max(first, kAsciiEnd), last);
}

void CharSet::AddClass(CharClass char_class) {
  for (char32_t code = 0; code < kAsciiEnd; ++code) bytes_[code] |= IsInClass(code, char_class);
  const bool ascii_only = char_class == CharClass::kDigit || char_class == CharClass::kXdigit;
  if (!ascii_only && std::ranges::count(classes_, char_class) == 0) classes_.push_back(char_class);
}

void CharSet::Finish(bool negated, const RegexOptions& options) {
  negated_ = negated;
  fold_ = options.ignore_case;
  for (unsigned char lower = 'a'; fold_ && lower <= 'z'; ++lower) {
    const unsigned char upper = lower - 'a' + 'A';
    bytes_[lower] = bytes_[upper] = bytes_[lower] || bytes_[upper];
  }
  for (unsigned byte = 0; negated && byte < bytes_.size(); ++byte) {
    bytes_[byte] = !bytes_[byte] && (options.bytes || byte < kAsciiEnd);
  }
  if (options.newlines == RegexNewlines::kLines) RemoveNewline();
  if (options.bytes) return;
  has_multibyte_ = negated || !ranges_.empty() || !classes_.empty();
  has_stray_bytes_ = std::find(bytes_.begin() + kAsciiEnd, bytes_.end(), true) != bytes_.end();
}

bool CharSet::Lists(char32_t code) const {
  return std::ranges::any_of(
             ranges_,
             [&](const Range& range) { return code >= range.first && code <= range.second; }) ||
         std::ranges::any_of(classes_, [&](CharClass known) { return IsInClass(code, known); });
}

std::optional<std::vector<char32_t>> CharSet::FewBeyondAscii() const {
  constexpr std::size_t kFew = 80;
  // No letter has one of these as its other case, though they have one.
  static constexpr std::u32string_view kOneWay =
      U"\u00b5\u0130\u0131\u017f\u01c5\u01c8\u01cb\u01f2\u0345\u03c2\u03d0\u03d1\u03d5\u03d6\u03f0"
      U"\u03f1\u03f4\u03f5\u1c80\u1c81\u1c82\u1c83\u1c84\u1c85\u1c86\u1c87\u1c88\u1e9b\u1e9e\u1fbe"
      U"\u2126\u212a\u212b\u00df";
  std::vector<char32_t> codes;
  if (!has_multibyte_) return codes;
  if (negated_ || !classes_.empty()) return std::nullopt;
  for (const auto& [first, last] : ranges_) {
    if (codes.size() + (last - first) > 3 * kFew) return std::nullopt;
    for (char32_t code = first; code <= last; ++code)
      codes.insert(codes.end(), {code, ToLower(code), ToUpper(code)});
  }
  codes.insert(codes.end(), kOneWay.begin(), kOneWay.end());
  std::erase_if(codes, [&](char32_t code) { return code < kAsciiEnd || !Holds(code); });
  std::ranges::sort(codes);
  codes.erase(std::ranges::unique(codes).begin(), codes.end());
  return codes;
}

bool CharSet::Holds(char32_t code) const {
  return (Lists(code) || (fold_ && (Lists(ToLower(code)) || Lists(ToUpper(code))))) != negated_;
}

std::size_t CharSet::MatchMultibyte(std::string_view text) const {
  const Rune rune = DecodeRune(text);
  return rune.valid && Holds(rune.code) ? rune.size : 0;
}

}  // namespace shunt::regex
