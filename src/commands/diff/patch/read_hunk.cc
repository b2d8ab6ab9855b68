#include <algorithm>
#include <span>

#include "commands/diff/patch/hunk.h"

namespace shunt::commands::patch {
namespace {

using Line = Hunk::Line;
using Lines = std::vector<Line>;
using Text = std::string_view;

// Takes the note that may follow a line, too.
Line FinishLine(Source& source, char mark, Text text) {
  const bool has_note = source.Peek().starts_with('\\');
  if (has_note) source.Take();
  return {mark, text, !has_note};
}

// For the formats that put a blank between the mark and the text.
Line TakeSpacedLine(Source& source, Text marks) {
  const Text line = source.Take();
  const char mark = line.empty() ? ' ' : line.front();
  if (!marks.contains(mark) || line.find_first_not_of(" \t", 1) == 1) source.DieMalformed();
  return FinishLine(source, mark, line.substr(std::min<std::size_t>(2, line.size())));
}

std::int64_t CountOf(const Source& source, NumberPair range) {
  const std::int64_t count = range.second.value_or(range.first) - range.first + 1;
  if (count < 0) source.DieMalformed();
  return count;
}

Line TakeUnifiedLine(Source& source, std::int64_t new_lines_left) {
  // Empty lines at the end of a patch get lost easily.
  if (source.at_end() && new_lines_left <= 3) return {' ', {}};
  const Text line = source.Take();
  if (line.empty() || line.starts_with('\t')) return FinishLine(source, ' ', line);
  if (line.find_first_of(" -+") != 0) source.DieMalformed();
  return FinishLine(source, line.front(), line.substr(1));
}

Hunk ReadUnified(Source& source) {
  Text heading = source.Take().substr(4);
  const std::optional<NumberPair> before = TakeNumbers(heading);
  TakePrefix(heading, " ");
  const std::optional<NumberPair> after =
      TakePrefix(heading, "+") ? TakeNumbers(heading) : std::nullopt;
  TakePrefix(heading, " ");
  if (!before || !after || !TakePrefix(heading, "@")) source.DieMalformed();

  std::int64_t old_left = before->second.value_or(1);
  std::int64_t new_left = after->second.value_or(1);
  Hunk hunk;
  hunk.first = {before->first + (old_left == 0 ? 1 : 0), after->first + (new_left == 0 ? 1 : 0)};
  if (heading.starts_with("@ ")) hunk.function = heading.substr(1);
  while (old_left > 0 || new_left > 0) {
    const char mark = hunk.lines.emplace_back(TakeUnifiedLine(source, new_left)).mark;
    if (mark != '+') --old_left;
    if (mark != '-') --new_left;
    if (old_left < 0 || new_left < 0) source.DieMalformed();
  }
  return hunk;
}

Hunk ReadNormal(Source& source, const NormalCommand& command) {
  source.Take();
  Hunk hunk;
  hunk.first = {command.before.first + (command.letter == 'a' ? 1 : 0),
                command.after.first + (command.letter == 'd' ? 1 : 0)};
  const auto take = [&](NumberPair range, Text typed, char mark) {
    for (std::int64_t left = CountOf(source, range); left > 0; --left) {
      hunk.lines.emplace_back(TakeSpacedLine(source, typed)).mark = mark;
    }
  };
  if (command.letter != 'a') take(command.before, "<", '-');
  if (command.letter == 'c' && !source.Take().starts_with('-')) source.DieMalformed();
  if (command.letter != 'd') take(command.after, ">", '+');
  return hunk;
}

NumberPair TakeContextRange(Source& source, Text prefix) {
  Text line = source.Take();
  const std::optional<NumberPair> range =
      TakePrefix(line, prefix) ? TakeNumbers(line) : std::nullopt;
  if (!range) source.DieMalformed();
  return *range;
}

// A side that has no changes is left out, and so is empty here.
Lines Interleave(const Source& source, std::span<const Line> before, std::span<const Line> after) {
  const bool has_both = !before.empty() && !after.empty();
  Lines lines;
  const auto take = [&](std::span<const Line>& side, char mark) {
    lines.emplace_back(side.front()).mark = mark;
    side = side.subspan(1);
  };
  while (true) {
    while (!before.empty() && before.front().mark != ' ') take(before, '-');
    while (!after.empty() && after.front().mark != ' ') take(after, '+');
    if (before.empty() && after.empty()) return lines;
    if (has_both) {
      if (before.empty() || after.empty()) source.DieMalformed();
      after = after.subspan(1);
    }
    take(before.empty() ? after : before, ' ');
  }
}

Hunk ReadContext(Source& source) {
  Hunk hunk;
  const Text stars = source.Take();
  if (stars.contains(' ')) hunk.function = stars.substr(stars.find(' '));
  Lines before;
  const NumberPair old_range = TakeContextRange(source, "*** ");
  while (!source.Peek().starts_with("---")) before.push_back(TakeSpacedLine(source, " -!"));

  Lines after;
  const NumberPair new_range = TakeContextRange(source, "--- ");
  const Text next = source.Peek();
  const bool replaces = std::ranges::find(before, '!', &Line::mark) != before.end();
  if (before.empty() || replaces || next.starts_with("  ") || next.starts_with("+ ")) {
    for (std::int64_t left = CountOf(source, new_range); left > 0; --left) {
      after.push_back(TakeSpacedLine(source, " +!"));
    }
  }
  hunk.lines = Interleave(source, before, after);
  const std::array ranges{old_range, new_range};
  for (const std::size_t side : {0U, 1U}) {
    const std::int64_t count = std::ssize(hunk.SideLines(side));
    if (count != CountOf(source, ranges[side]) && (count != 0 || ranges[side].second)) {
      source.DieMalformed();
    }
    hunk.first[side] = ranges[side].first + (count == 0 ? 1 : 0);
  }
  return hunk;
}

}  // namespace

std::optional<Hunk> ReadHunk(Source& source, Format format) {
  const Text line = source.Peek();
  std::optional<Hunk> hunk;
  if (format == Format::kUnified && line.starts_with("@@ -")) hunk = ReadUnified(source);
  if (format == Format::kContext && line.starts_with("********")) hunk = ReadContext(source);
  if (const auto command = ParseNormalCommand(line); command && format == Format::kNormal) {
    hunk = ReadNormal(source, *command);
  }
  if (hunk && std::ranges::count(hunk->lines, ' ', &Line::mark) == std::ssize(hunk->lines)) {
    source.DieMalformed();
  }
  return hunk;
}

}  // namespace shunt::commands::patch
