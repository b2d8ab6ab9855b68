#include "base/text/base_encoding.h"

#include <bit>
#include <cstring>

namespace shunt {
namespace {

// The sizes are constants here so that the loops over a group unroll.
template <unsigned kBits>
struct Groups {
  static constexpr std::size_t kBytes = std::lcm(kBits, 8U) / 8;
  static constexpr std::size_t kDigits = kBytes * 8 / kBits;

  static void Encode(std::string_view bytes, const char* alphabet, char* out) {
    for (const char* in = bytes.begin(); in != bytes.end(); in += kBytes, out += kDigits) {
      std::uint64_t group = 0;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kBytes; ++i)
        group = group << 8 | static_cast<std::uint8_t>(in[i]);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kDigits; ++i) {
        out[i] = alphabet[(group >> ((kDigits - 1 - i) * kBits)) % (1U << kBits)];
      }
    }
  }

  // Stops before a group that is short or holds anything but digits. Returns how many it decoded.
  static std::size_t Decode(std::string_view text, const std::uint8_t* values, char* out) {
    std::size_t done = 0;
    for (const char* in = text.data(); done < text.size() / kDigits; in += kDigits, ++done) {
      std::uint64_t group = 0;
      unsigned seen = 0;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kDigits; ++i) {
        const unsigned value = values[static_cast<std::uint8_t>(in[i])];
        seen |= value;
        group = group << kBits | value;
      }
      if (seen >> kBits != 0) break;
#pragma GCC unroll 8
      for (std::size_t i = kBytes; i > 0; --i) *out++ = static_cast<char>(group >> (8 * (i - 1)));
    }
    return done;
  }
};

// For a long text in base 64, a table of all pairs of digits pays. Returns how many bytes it took.
std::size_t EncodeInPairs(std::string_view bytes, std::string_view alphabet, char* out) {
  std::array<std::uint16_t, 1 << 12> pairs;
  if (bytes.size() < 8 * pairs.size()) return 0;
  for (std::size_t at = 0; at < pairs.size(); ++at)
    pairs[at] = std::bit_cast<std::uint16_t>(std::array{alphabet[at / 64], alphabet[at % 64]});
  std::size_t done = 0;
  for (std::uint64_t word = 0; done + sizeof word <= bytes.size(); done += 6) {
    std::memcpy(&word, &bytes[done], sizeof word);
    word = std::byteswap(word);
#pragma GCC unroll 4
    for (int shift = 52; shift >= 16; shift -= 12, out += 2)
      std::memcpy(out, &pairs[(word >> shift) % pairs.size()], 2);
  }
  return done;
}

}  // namespace

void BaseEncoding::Encode(std::string_view bytes, std::string& text) const {
  const auto encode = bits_ == 6 ? Groups<6>::Encode : Groups<5>::Encode;
  const std::size_t groups = bytes.size() / group_bytes();
  const std::size_t start = text.size();
  // libstdc++ 12 hands the callback its new capacity in place of this.
  const std::size_t size = start + (groups * group_digits());
  text.resize_and_overwrite(size, [&](char* digits, std::size_t /*room*/) {
    const std::string_view whole = bytes.substr(0, groups * group_bytes());
    const std::size_t done = bits_ == 6 ? EncodeInPairs(whole, alphabet_, digits + start) : 0;
    encode(whole.substr(done), alphabet_.data(), digits + start + done / 3 * 4);
    return size;
  });

  std::string rest(bytes.substr(groups * group_bytes()));
  if (rest.empty()) return;
  const std::size_t used = ((rest.size() * 8) + bits_ - 1) / bits_;
  std::string last(group_digits(), '\0');
  rest.resize(group_bytes());
  encode(rest, alphabet_.data(), last.data());
  text.append(last, 0, used).append(group_digits() - used, '=');
}

bool BaseEncoding::Decode(std::string_view text, std::string& bytes) const {
  const auto decode = bits_ == 6 ? Groups<6>::Decode : Groups<5>::Decode;
  std::size_t size = bytes.size();
  bytes.resize(size + (((text.size() / group_digits()) + 1) * group_bytes()));
  bool valid = true;
  while (valid) {
    const std::size_t groups = decode(text, values_.data(), bytes.data() + size);
    size += groups * group_bytes();
    text.remove_prefix(groups * group_digits());
    if (text.empty()) break;

    const std::string_view last = text.substr(0, group_digits());
    text.remove_prefix(last.size());
    std::string digits(last.substr(0, last.find_first_not_of(alphabet_)));
    const std::size_t bits = digits.size() * bits_;
    valid = last.size() == group_digits() && bits >= 8 && bits % 8 < bits_ &&
            last.find_first_not_of('=', digits.size()) == std::string_view::npos;
    digits.resize(group_digits(), alphabet_.front());
    decode(digits, values_.data(), bytes.data() + size);
    size += bits / 8;
  }
  bytes.resize(size);
  return valid;
}

}  // namespace shunt
