#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/io/output.h"
#include "base/io/reader.h"

// Reading the gzip format.

namespace shunt::commands {

inline constexpr int kUsualLevel = 6;

// What a gzip file says of its contents.
struct GzipLabel {
  std::string name;
  std::uint32_t modified = 0;
};

struct GzipOutcome {
  enum class End : std::uint8_t { kClean, kNotGzip, kGarbage, kFault };

  End end = End::kClean;
  std::string_view fault;
  GzipLabel label;
  std::uint64_t plain = 0;
  std::uint64_t packed = 0;
  std::uint64_t overhead = 0;  // The part of `packed` that is header and trailer.
  std::uint32_t crc = 0;
};

// Without `out` it only checks. With `passes_other_data`, what is not in the format is copied.
GzipOutcome Decompress(Reader& in, Output* out, bool passes_other_data);

// The contents of `stream`, as Decompress() gives them. Reading throws a StreamError at a fault.
StreamPtr Decompressing(StreamPtr stream, bool passes_other_data = false);
// It looks at the start of `stream` without taking it.
bool StartsAsGzip(Stream& stream);

}  // namespace shunt::commands
