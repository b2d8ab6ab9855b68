// Patches as models write them: unified diffs, whose counts may be wrong, and the format that
// starts with "*** Begin Patch".
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shunt/error.h"

namespace shunt::server::mcp {

struct Hunk {
  struct Line {
    char sign;  // A space, - or +.
    std::string_view text;
    bool lacks_newline = false;
  };

  std::optional<std::size_t> start;       // The lines before it, by its header.
  std::vector<std::string_view> anchors;  // Lines that come before it, in this order.
  bool is_at_end = false;
  std::vector<Line> lines;
};

struct FilePatch {
  std::string from;  // Empty for a new file.
  std::string to;    // Empty for one that is deleted.
  std::vector<Hunk> hunks;
};

// The result views `text`.
Expected<std::vector<FilePatch>> ParsePatch(std::string_view text);

// It keeps a byte-order mark, and the ends of the lines. New lines end as their neighbours do.
Expected<std::string> ApplyHunks(std::string_view file, const std::vector<Hunk>& hunks);

}  // namespace shunt::server::mcp
