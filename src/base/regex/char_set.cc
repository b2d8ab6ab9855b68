#include "base/regex/char_set.h"

#include <algorithm>

#include "base/regex/letter_case.h"
#include "base/tasks/budget.h"

namespace shunt::regex {
namespace {

constexpr char32_t kAsciiEnd = 0x80;

}  // namespace

void CharSet::AddBytes(unsigned first, unsigned last) {
  std::fill(bytes_.begin() + first, bytes_.begin() + last + 1, true);
}

void CharSet::AddCharacters(char32_t first, char32_t last) {
  if (first < kAsciiEnd) AddBytes(first, std::min<char32_t>(last, kAsciiEnd - 1));
  if (last < kAsciiEnd) return;
  if (!ranges_.empty() && ranges_.back().second + 1 == first) {
    ranges_.back().second = last;
  } else {
    ranges_.emplace_back(std::max(first, kAsciiEnd), last);
  }
}

void CharSet::AddClass(CharClass char_class) {
  for (char32_t code = 0; code < kAsciiEnd; ++code) bytes_[code] |= IsInClass(code, char_class);
  const bool ascii_only = char_class == CharClass::kDigit || char_class == CharClass::kXdigit;
  if (!ascii_only && std::ranges::count(classes_, char_class) == 0) classes_.push_back(char_class);
}

void CharSet::AddOtherCases(const RegexOptions& options) {
  for (unsigned char lower = 'a'; lower <= 'z'; ++lower) {
    const unsigned char upper = lower - 'a' + 'A';
    bytes_[lower] = bytes_[upper] = bytes_[lower] || bytes_[upper];
  }
  if (options.bytes) return;
  std::vector<Range> given = ranges_;
  // No other letter of ASCII has a case beyond it.
  for (const char32_t letter : {U'i', U'k', U's'}) {
    if (bytes_[letter]) given.emplace_back(letter, letter);
  }
  for (const auto& [first, last] : given) {
    for (char32_t code = first; code <= std::min(last, kLastCased); ++code) {
      CheckBudget();
      for (const char32_t other : SameLetters(code, options)) {
        if (other < kAsciiEnd || ((other < first || other > last) && !Lists(other)))
          AddCharacters(other, other);
      }
    }
  }
}

void CharSet::Finish(bool negated, const RegexOptions& options) {
  negated_ = negated;
  if (options.ignore_case) AddOtherCases(options);
  for (unsigned byte = 0; negated && byte < bytes_.size(); ++byte) {
    bytes_[byte] = !bytes_[byte] && (options.bytes || byte < kAsciiEnd);
  }
  if (options.newlines == RegexNewlines::kLines) RemoveNewline();
  if (options.bytes) return;
  has_multibyte_ = negated || !ranges_.empty() || !is_listed();
  has_stray_bytes_ = std::find(bytes_.begin() + kAsciiEnd, bytes_.end(), true) != bytes_.end();
}

bool CharSet::Lists(char32_t code) const {
  return std::ranges::any_of(
             ranges_,
             [&](const Range& range) { return code >= range.first && code <= range.second; }) ||
         std::ranges::any_of(classes_, [&](CharClass known) { return IsInClass(code, known); });
}

std::optional<std::vector<char32_t>> CharSet::FewBeyondAscii() const {
  constexpr std::size_t kFew = 240;
  std::vector<char32_t> codes;
  if (!has_multibyte_) return codes;
  if (negated_ || !is_listed()) return std::nullopt;
  for (const auto& [first, last] : ranges_) {
    if (codes.size() + (last - first) > kFew) return std::nullopt;
    for (char32_t code = first; code <= last; ++code) codes.push_back(code);
  }
  std::ranges::sort(codes);
  codes.erase(std::ranges::unique(codes).begin(), codes.end());
  return codes;
}

std::size_t CharSet::MatchMultibyte(std::string_view text) const {
  const Rune rune = DecodeRune(text);
  if (!rune.valid) return 0;
  return (Lists(rune.code) || (test_ && test_(text.substr(0, rune.size)))) != negated_ ? rune.size
                                                                                       : 0;
}

}  // namespace shunt::regex
