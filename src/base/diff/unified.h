#pragma once

// Edits as the hunks of a unified diff. Any thread may call these.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/diff/line_diff.h"

namespace shunt::diff {

inline constexpr std::string_view kNoNewlineNote = "\\ No newline at end of file\n";

// Edits that lie close together, with the common lines around them.
struct Hunk {
  Range before;
  Range after;
  std::span<const Edit> edits;
};

// Removes the next hunk's edits from `rest`. The first text has `line_count` lines.
std::optional<Hunk> TakeHunk(std::span<const Edit>& rest, std::size_t context,
                             std::size_t line_count);

// Such as "@@ -1,3 +1,4 @@".
std::string UnifiedHeading(Range before, Range after);
// Such as "2,4". An empty range is the number of the line before it.
std::string FirstAndLast(Range range);

// `mark` is a space, a minus or a plus.
void ForEachUnifiedLine(const Hunk& hunk, Lines before, Lines after,
                        const std::function<void(char mark, std::string_view line)>& visit);

// Whether diff declines to show the lines of this text.
bool LooksBinary(std::string_view text);
// A file's name as a header shows it: in double quotes with C's escapes, if it needs them.
std::string HeaderName(std::string_view name);

struct LabelledText {
  std::string_view label;
  std::string_view text;
};

// What `diff -u` prints with these labels: nothing for equal texts, and one line for binary ones.
std::string UnifiedDiff(LabelledText before, LabelledText after, std::size_t context = 3);

}  // namespace shunt::diff
