#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/io/output.h"
#include "base/io/reader.h"

namespace shunt::commands {

struct XxdArgs {
  enum class Style : std::uint8_t { kHex, kBits, kLittleEndian, kPlain, kInclude };

  Style style = Style::kHex;
  bool autoskip = false;
  bool capitalize = false;
  bool decimal = false;
  bool reverse = false;
  bool upper_case = false;
  std::optional<std::int64_t> columns;
  std::int64_t group = -1;
  std::int64_t length = -1;
  std::int64_t shown_offset = 0;
  std::int64_t seek = 0;
  bool seeks_from_here = false;
  std::optional<std::string> variable;
  std::vector<std::string> files;
};

// Turns a dump back into bytes. It may Die().
void UndoDump(const XxdArgs& args, std::size_t columns, Reader& in, Output& out);

}  // namespace shunt::commands
