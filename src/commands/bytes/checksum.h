#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "toolkit/context.h"

// What md5sum, its siblings and cksum share.

namespace shunt::commands {

struct DigestKind {
  std::string_view name;  // For cksum -a.
  std::string_view tag;   // As lines name it.
  const char* algorithm;
  std::size_t digits;
};

inline constexpr std::array<DigestKind, 8> kDigestKinds{{
    {"md5", "MD5", "MD5", 32},
    {"sha1", "SHA1", "SHA1", 40},
    {"sha224", "SHA224", "SHA224", 56},
    {"sha256", "SHA256", "SHA256", 64},
    {"sha384", "SHA384", "SHA384", 96},
    {"sha512", "SHA512", "SHA512", 128},
    {"blake2b", "BLAKE2b", "BLAKE2b512", 128},
    {"sm3", "SM3", "SM3", 64},
}};

struct ChecksumArgs {
  enum class Report : std::uint8_t { kUsual, kStatus, kQuiet, kWarn };
  enum class Mode : std::uint8_t { kUnset, kBinary, kText };

  std::string_view algorithm;
  bool check = false;
  bool ignore_missing = false;
  bool strict = false;
  bool tagged = false;
  bool untagged = false;
  bool zero = false;
  Report report = Report::kUsual;
  Mode mode = Mode::kUnset;
  std::vector<std::string> files;
};

// In hexadecimal.
std::string DigestOf(const DigestKind& kind, Reader& in);
// With \\, \n and \r for those characters.
std::string EscapeChecksumName(std::string_view name);

// Does --check. Without a `kind`, each line names its own.
int VerifyChecksums(Context& ctx, const ChecksumArgs& args, const DigestKind* kind);

// The numbers that cksum prints for the algorithms crc, bsd and sysv.
std::string ClassicSum(std::string_view algorithm, Reader& in);

}  // namespace shunt::commands
