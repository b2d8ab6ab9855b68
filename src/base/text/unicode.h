#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Characters as the C.UTF-8 locale has them, whatever the host program's locale is.

namespace shunt {

// One character, or one byte that belongs to none.
struct Rune {
  char32_t code;  // The byte itself if not valid.
  unsigned size;
  bool valid;
};

// Whether UTF-8 has this byte only after the first of a character.
constexpr bool IsContinuation(char byte) { return (byte & 0xC0) == 0x80; }

namespace detail {
// It fits a register, which a Rune does not.
struct Decoded {
  char32_t code;
  unsigned size;
};
Decoded DecodeMultibyte(std::string_view text);
}  // namespace detail

// The first character of `text`, which is not empty.
[[gnu::always_inline]] inline Rune DecodeRune(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first < 0x80) return {first, 1, true};
  const auto [code, size] = detail::DecodeMultibyte(text);
  return {code, size, size > 1};
}

void AppendRune(std::string& text, char32_t code);

bool IsAscii(std::string_view text);
bool IsValidUtf8(std::string_view text);
// With U+FFFD for each stray byte.
std::string ToValidUtf8(std::string_view text);

// A stray byte counts as one character in these two.
std::size_t CountRunes(std::string_view text);
// The offset of the character with this index, or the size of `text` if there are fewer.
std::size_t RuneOffset(std::string_view text, std::size_t index);

// Columns on a terminal; -1 if not printable.
int RuneWidth(char32_t code);
// Counts what is not printable as no columns, and a stray byte as one.
std::size_t DisplayWidth(std::string_view text);

char32_t ToUpper(char32_t code);
char32_t ToLower(char32_t code);
std::string ToUpper(std::string_view text);
std::string ToLower(std::string_view text);

enum class CharClass {
  kAlnum,
  kAlpha,
  kBlank,
  kCntrl,
  kDigit,
  kGraph,
  kLower,
  kPrint,
  kPunct,
  kSpace,
  kUpper,
  kXdigit,
  kUnicodeWord,  // Unicode's \w and \s, which have no name in brackets.
  kUnicodeSpace,
};

// By the name that stands in [:name:].
std::optional<CharClass> FindCharClass(std::string_view name);
bool IsInClass(char32_t code, CharClass char_class);

}  // namespace shunt
