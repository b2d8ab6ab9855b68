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

std::size_t CharSet::MatchMultibyte(std::string_view text) const {
  const Rune rune = DecodeRune(text);
  if (!rune.valid) return 0;
  const bool listed =
      Lists(rune.code) || (fold_ && (Lists(ToLower(rune.code)) || Lists(ToUpper(rune.code))));
  return listed != negated_ ? rune.size : 0;
}

}  // namespace shunt::regex
