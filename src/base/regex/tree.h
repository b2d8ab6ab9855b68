#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/regex/char_set.h"
#include "base/regex/regex.h"

// A parsed expression, which no longer depends on its syntax.

namespace shunt::regex {

struct SyntaxError {
  std::string message;
};

inline constexpr const char* kTooBig = "Regular expression too big";
inline constexpr std::uint32_t kUnbounded = UINT32_MAX;

// A condition on a position between characters.
enum class Edge : std::uint8_t {
  kTextStart,
  kTextEnd,
  kLineStart,
  kLineEnd,
  kWordBoundary,
  kNoWordBoundary,
  kWordStart,
  kWordEnd,
  kNoWordBefore,
  kNoWordAfter,
};

struct Node {
  enum class Kind : std::uint8_t {
    kSequence,
    kChoice,  // With no children it never matches.
    kText,    // If case is ignored: in lower case, and a letter with a case beyond ASCII is a kSet.
    kSet,
    kEdge,
    kRepeat,
    kGroup,
    kBackReference,
  };

  Kind kind = Kind::kSequence;
  Edge edge = Edge::kTextStart;
  bool is_lazy = false;     // A kRepeat that prefers fewer turns.
  std::uint32_t index = 0;  // Of the set or the group.
  std::uint32_t least = 0;
  std::uint32_t most = 0;
  std::string text;
  std::vector<Node> children;
};

struct Tree {
  RegexOptions options;
  Node root;
  std::optional<Node> ahead;  // A copy of the root's last part, if that is no part of the match.
  std::size_t skipped = 0;    // Nor are so many bytes at its start.
  bool looks_behind = false;  // Those may lie before the place where a search starts.
  std::vector<CharSet> sets;
  std::uint32_t group_count = 0;
  bool has_back_references = false;
  bool has_stray_bytes = false;
  bool is_loose = false;  // It matches all that the expression does, and some more.
  bool has_line_after_last_newline = true;  // Not in Perl, whose ^ does not match there.
  std::vector<std::string> warnings;
};

}  // namespace shunt::regex
