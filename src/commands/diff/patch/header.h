#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "commands/diff/patch/args.h"
#include "commands/diff/patch/source.h"

namespace shunt::commands::patch {

// What a patch says of the file before or after it.
struct Side {
  enum class State : std::uint8_t { kFilled, kEmpty, kAbsent };

  std::string name;  // Stripped. Empty if none is left.
  std::string date;  // As written, with the blank before it.
  State state = State::kFilled;
  std::optional<std::uint32_t> mode;  // With git's bits for the type.
};

// All that comes before the hunks of one file.
struct Header {
  enum class Move : std::uint8_t { kNone, kRename, kCopy };

  Format format = Format::kUnified;
  std::array<Side, 2> sides;
  std::string index_name;
  std::string prerequisite;
  Move move = Move::kNone;
  bool is_git = false;
  bool is_binary = false;
  bool follows_prose = false;  // As the first file of a commit in a series does.
  diff::Lines text;
};

// Leaves `source` at the first hunk, and set for that hunk's indent and line ends. Nothing if no
// patch is left.
std::optional<Header> ReadHeader(Source& source, const Args& args);

}  // namespace shunt::commands::patch
