#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>

namespace shunt {

// An encoding of RFC 4648: groups of bytes become groups of digits, the last one padded with '='.
class BaseEncoding {
 public:
  constexpr explicit BaseEncoding(std::string_view alphabet)
      : alphabet_(alphabet), bits_(static_cast<unsigned>(std::countr_zero(alphabet.size()))) {
    values_.fill(kNoDigit);
    for (std::size_t i = 0; i < alphabet.size(); ++i) {
      values_[static_cast<unsigned char>(alphabet[i])] = static_cast<std::uint8_t>(i);
    }
  }

  constexpr std::size_t group_bytes() const { return std::lcm(bits_, 8U) / 8; }
  constexpr std::size_t group_digits() const { return std::lcm(bits_, 8U) / bits_; }
  bool HasDigit(char digit) const { return ValueOf(digit) != kNoDigit; }

  // These two append to their last argument.
  void Encode(std::string_view bytes, std::string& text) const;
  // False at the first fault, after appending the bytes that the digits before it complete.
  bool Decode(std::string_view text, std::string& bytes) const;

 private:
  static constexpr std::uint8_t kNoDigit = 0xff;

  std::uint8_t ValueOf(char digit) const { return values_[static_cast<unsigned char>(digit)]; }

  std::string_view alphabet_;
  unsigned bits_;
  std::array<std::uint8_t, 256> values_{};
};

inline constexpr BaseEncoding kBase32("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567");
inline constexpr BaseEncoding kBase64(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");

// A whole value, with padding and no line breaks, as JSON carries bytes.
inline std::string EncodeBase64(std::string_view bytes) {
  std::string text;
  kBase64.Encode(bytes, text);
  return text;
}

}  // namespace shunt
