#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "commands/diff/patch/args.h"
#include "commands/diff/patch/source.h"

namespace shunt::commands::patch {

// One hunk, whatever format it came in.
struct Hunk {
  struct Line {
    char mark;  // A space, a minus or a plus.
    std::string_view text;
    bool has_newline = true;
  };

  void Reverse();
  // The lines of the file before (0) or after (1).
  std::vector<Line> SideLines(std::size_t side) const;

  // The number of the first line on each side. For an empty side, that of the line after it.
  std::array<std::int64_t, 2> first{};
  std::vector<Line> lines;
  std::string_view function;
};

// Nothing if no hunk comes next. Dies of a malformed one.
std::optional<Hunk> ReadHunk(Source& source, Format format);

// The hunk as a reject file has it, moved down by `shift` lines.
std::string FormatUnified(const Hunk& hunk, std::int64_t shift);
std::string FormatContext(const Hunk& hunk, std::int64_t shift, bool was_normal);

}  // namespace shunt::commands::patch
