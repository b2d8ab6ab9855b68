#pragma once

#include <bit>
#include <cstdint>
#include <expected>
#include <string>
#include <string_view>

#include "toolkit/numbers.h"

// How the tools that dump bytes write them, and read their offsets.

namespace shunt::commands {

constexpr bool IsPrintableByte(char byte) { return byte >= ' ' && byte <= '~'; }
constexpr char PrintableOrDot(char byte) { return IsPrintableByte(byte) ? byte : '.'; }

// As "nul" or "esc" for an ASCII control character; otherwise empty.
std::string_view ControlName(char byte);
// The character, its escape in C, or three octal digits.
std::string CharacterNotation(char byte);

// Of up to eight bytes.
std::uint64_t LoadUnsigned(std::string_view bytes, std::endian order = std::endian::little);
std::int64_t SignExtend(std::uint64_t value, std::size_t size);
// Of the size of a float, a double or a long double, lowest byte first.
long double LoadFloat(std::string_view bytes);

// As ParseCount(), but 0x starts a hexadecimal number and 0 an octal one.
std::expected<std::uint64_t, NumberError> ParseOffset(std::string_view text,
                                                      std::string_view suffixes = kSizeSuffixes);

}  // namespace shunt::commands
