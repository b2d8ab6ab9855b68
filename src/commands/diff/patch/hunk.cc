#include "commands/diff/patch/hunk.h"

#include <algorithm>
#include <span>

#include "base/diff/unified.h"

namespace shunt::commands::patch {
namespace {

using Line = Hunk::Line;
using Lines = std::vector<Line>;

constexpr std::array kForeignMark{'+', '-'};

// Calls `visit` with each run of changed lines, and with each common line by itself.
template <typename Span, typename Visit>
void ForEachGroup(Span lines, const Visit& visit) {
  while (!lines.empty()) {
    const auto common = std::ranges::find(lines, ' ', &Line::mark);
    const Span group(lines.begin(), std::max(common, lines.begin() + 1));
    visit(group);
    lines = lines.subspan(group.size());
  }
}

diff::Range RangeOf(const Hunk& hunk, std::size_t side, std::int64_t shift) {
  const auto begin =
      static_cast<std::size_t>(std::max<std::int64_t>(hunk.first[side] + shift - 1, 0));
  return {begin, begin + hunk.SideLines(side).size()};
}

void Append(std::string& text, std::string_view prefix, const Line& line) {
  text.append(prefix).append(line.text).append("\n");
  if (!line.has_newline) text += diff::kNoNewlineNote;
}

}  // namespace

void Hunk::Reverse() {
  std::swap(first[0], first[1]);
  for (Line& line : lines) {
    if (line.mark != ' ') line.mark = line.mark == '-' ? '+' : '-';
  }
}

Lines Hunk::SideLines(std::size_t side) const {
  Lines kept = lines;
  std::erase_if(kept, [&](const Line& line) { return line.mark == kForeignMark[side]; });
  return kept;
}

std::string FormatUnified(const Hunk& hunk, std::int64_t shift) {
  std::string text = diff::UnifiedHeading(RangeOf(hunk, 0, shift), RangeOf(hunk, 1, shift));
  text.append(hunk.function).append("\n");
  ForEachGroup(std::span(hunk.lines), [&](std::span<const Line> group) {
    for (const char mark : {' ', '-', '+'}) {
      for (const Line& line : group) {
        if (line.mark == mark) Append(text, {&mark, 1}, line);
      }
    }
  });
  return text;
}

std::string FormatContext(const Hunk& hunk, std::int64_t shift, bool was_normal) {
  std::string text = fmt::format("***************{}\n", hunk.function);
  for (const std::size_t side : {0U, 1U}) {
    const diff::Range range = RangeOf(hunk, side, shift);
    const std::string numbers = range.empty() ? "0" : diff::FirstAndLast(range);
    text += side == 0 ? fmt::format("*** {}{}\n", numbers, was_normal ? "" : " ****")
                      : fmt::format("--- {} ----{}\n", numbers, was_normal ? "-" : "");
    ForEachGroup(std::span(hunk.lines), [&](std::span<const Line> group) {
      const auto is_foreign = [&](const Line& line) { return line.mark == kForeignMark[side]; };
      const bool replaces = !was_normal && std::ranges::any_of(group, is_foreign);
      for (const Line& line : group) {
        if (!is_foreign(line)) Append(text, std::string{replaces ? '!' : line.mark, ' '}, line);
      }
    });
  }
  return text;
}

}  // namespace shunt::commands::patch
