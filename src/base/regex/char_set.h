#pragma once

#include <array>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/regex/regex.h"
#include "base/text/unicode.h"

namespace shunt::regex {

// What a bracket expression, a dot or an escape such as \w matches: one character.
class CharSet {
 public:
  using Range = std::pair<char32_t, char32_t>;
  using Test = std::function<bool(std::string_view character)>;

  void AddBytes(unsigned first, unsigned last);
  void AddCharacters(char32_t first, char32_t last);
  void AddClass(CharClass char_class);
  // For the characters beyond ASCII. Any thread may call `test`.
  void AddWhatPasses(Test test) { test_ = std::move(test); }
  // Applies the options and the negation, after everything is added.
  void Finish(bool negated, const RegexOptions& options);
  void RemoveNewline() { bytes_['\n'] = false; }

  // The size of the character at `at` if it is in the set, else 0.
  std::size_t Match(std::string_view text, std::size_t at) const {
    if (at == text.size()) return 0;
    const auto byte = static_cast<unsigned char>(text[at]);
    if (bytes_[byte]) return 1;
    return byte >= 0x80 && has_multibyte_ ? MatchMultibyte(text.substr(at)) : 0;
  }

  bool HasByte(unsigned char byte) const { return bytes_[byte]; }
  bool has_multibyte() const { return has_multibyte_; }
  // Whether it holds a byte that is no character by itself.
  bool has_stray_bytes() const { return has_stray_bytes_; }
  // Whether ranges() and negated() tell all about the characters beyond ASCII.
  bool is_listed() const { return classes_.empty() && !test_; }
  const std::vector<Range>& ranges() const { return ranges_; }
  // Those characters, unless they are many.
  std::optional<std::vector<char32_t>> FewBeyondAscii() const;
  bool negated() const { return negated_; }

 private:
  std::size_t MatchMultibyte(std::string_view text) const;
  void AddOtherCases(const RegexOptions& options);
  bool Lists(char32_t code) const;

  std::array<bool, 256> bytes_{};
  std::vector<Range> ranges_;  // These three are for the characters beyond ASCII.
  std::vector<CharClass> classes_;
  Test test_;
  bool negated_ = false;
  bool has_multibyte_ = false;
  bool has_stray_bytes_ = false;
};

}  // namespace shunt::regex
