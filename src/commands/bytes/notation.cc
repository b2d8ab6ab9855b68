#include "commands/bytes/notation.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cstring>

#include "base/text/text.h"

namespace shunt::commands {
namespace {

template <typename Float>
long double LoadAs(std::string_view bytes) {
  Float value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

}  // namespace

std::string_view ControlName(char byte) {
  static constexpr std::array<std::string_view, 32> kNames{
      "nul", "soh", "stx", "etx", "eot", "enq", "ack", "bel", "bs",  "ht",  "lf",
      "vt",  "ff",  "cr",  "so",  "si",  "dle", "dc1", "dc2", "dc3", "dc4", "nak",
      "syn", "etb", "can", "em",  "sub", "esc", "fs",  "gs",  "rs",  "us"};
  const auto code = static_cast<unsigned char>(byte);
  if (code < kNames.size()) return kNames[code];
  return byte == '\x7f' ? "del" : "";
}

std::string CharacterNotation(char byte) {
  if (IsPrintableByte(byte)) return {byte};
  if (byte == '\0') return "\\0";
  if (byte >= '\a' && byte <= '\r') return {'\\', "abtnvfr"[byte - '\a']};
  return fmt::format("{:03o}", static_cast<unsigned char>(byte));
}

std::uint64_t LoadUnsigned(std::string_view bytes, std::endian order) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char byte = bytes[order == std::endian::big ? i : bytes.size() - 1 - i];
    value = value << 8 | static_cast<unsigned char>(byte);
  }
  return value;
}

std::int64_t SignExtend(std::uint64_t value, std::size_t size) {
  const std::size_t spare = 64 - (8 * size);
  return static_cast<std::int64_t>(value << spare) >> spare;
}

long double LoadFloat(std::string_view bytes) {
  if (bytes.size() == sizeof(float)) return LoadAs<float>(bytes);
  return bytes.size() == sizeof(double) ? LoadAs<double>(bytes) : LoadAs<long double>(bytes);
}

std::expected<std::uint64_t, NumberError> ParseOffset(std::string_view text,
                                                      std::string_view suffixes) {
  std::string_view digits = TrimSpace(text);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  if (!digits.starts_with('0')) return ParseCount(text, suffixes);
  const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
  const char* const end = digits.data() + digits.size();
  std::uint64_t value = 0;
  const auto [stop, error] =
      std::from_chars(digits.data() + (is_hex ? 2 : 0), end, value, is_hex ? 16 : 8);
  if (error == std::errc::result_out_of_range) return std::unexpected(NumberError::kTooLarge);
  if (error != std::errc{} || (stop != end && IsDigit(*stop))) {
    return std::unexpected(NumberError::kBadSuffix);
  }
  return ParseCount(std::to_string(value).append(stop, end), suffixes);
}

}  // namespace shunt::commands
