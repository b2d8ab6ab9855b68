#include "commands/diff/patch/editor.h"

#include <algorithm>

#include "base/text/text.h"
#include "commands/diff/comparison.h"

namespace shunt::commands::patch {
namespace {

bool IsChange(const Hunk::Line& line) { return line.mark != ' '; }

bool EqualButForBlanks(std::string_view one, std::string_view other) {
  while (true) {
    const bool one_has_blanks = TakeIndent(one) > 0;
    const bool other_has_blanks = TakeIndent(other) > 0;
    if (one.empty() || other.empty()) return one == other;
    if (one_has_blanks != other_has_blanks || one.front() != other.front()) return false;
    one.remove_prefix(1);
    other.remove_prefix(1);
  }
}

}  // namespace

Target::Target(const Hunk& hunk)
    : first(hunk.first[0]),
      lines(hunk.SideLines(0)),
      leading(std::ranges::find_if(hunk.lines, IsChange) - hunk.lines.begin()),
      trailing(std::find_if(hunk.lines.rbegin(), hunk.lines.rend(), IsChange) -
               hunk.lines.rbegin()) {}

Editor::Editor(std::string_view text, bool loose_blanks)
    : input_(text), loose_blanks_(loose_blanks) {
  ReserveToFill(result_, text.size() + text.size() / 8);
}

std::optional<std::int64_t> Editor::Locate(const Target& target, std::int64_t fuzz) {
  const std::optional<std::int64_t> line = Search(target, fuzz);
  if (line) offset_ = *line - target.first;
  return line;
}

std::optional<std::int64_t> Editor::Search(const Target& target, std::int64_t fuzz) const {
  const std::int64_t expected = target.first + offset_;
  if (target.lines.empty()) return expected > 0 ? std::optional(expected) : std::nullopt;
  // An end with less context than the other was cut short by the edge of the file.
  const std::int64_t context = std::max(target.leading, target.trailing);
  const std::int64_t skip_leading = fuzz + target.leading - context;
  const std::int64_t skip_trailing = fuzz + target.trailing - context;
  const std::int64_t at_end = std::ssize(input_.lines) - std::ssize(target.lines) + 1;
  const std::int64_t highest = at_end + std::max<std::int64_t>(skip_trailing, 0);
  const auto fits = [&](std::int64_t line) {
    return line >= 1 && line <= highest &&
           Fits(target, line, std::max<std::int64_t>(skip_leading, 0),
                std::max<std::int64_t>(skip_trailing, 0));
  };
  if (skip_leading < 0 && target.first <= 1) {
    return done_ <= target.leading && fits(1) ? std::optional<std::int64_t>(1) : std::nullopt;
  }
  if (skip_trailing < 0)
    return at_end > done_ && fits(at_end) ? std::optional(at_end) : std::nullopt;
  const std::int64_t lowest = done_ + 1;
  for (std::int64_t distance = std::max<std::int64_t>(expected - highest, 0);
       expected + distance <= highest || expected - distance >= lowest; ++distance) {
    CheckBudget();
    if (fits(expected + distance)) return expected + distance;
    if (expected - distance >= lowest && fits(expected - distance)) return expected - distance;
  }
  return std::nullopt;
}

bool Editor::Fits(const Target& target, std::int64_t line, std::int64_t skip_leading,
                  std::int64_t skip_trailing) const {
  for (std::int64_t i = skip_leading; i < std::ssize(target.lines) - skip_trailing; ++i) {
    const Hunk::Line& wanted = target.lines[static_cast<std::size_t>(i)];
    const std::string_view found = input_.lines[static_cast<std::size_t>(line - 1 + i)];
    const bool equal = loose_blanks_ ? EqualButForBlanks(WithoutNewline(found), wanted.text)
                                     : WithoutNewline(found) == wanted.text &&
                                           found.ends_with('\n') == wanted.has_newline;
    if (!equal) return false;
  }
  return true;
}

bool Editor::Apply(const Hunk& hunk, std::int64_t line) {
  if (line - 1 + (std::ranges::find_if(hunk.lines, IsChange) - hunk.lines.begin()) < done_) {
    return false;
  }
  for (const Hunk::Line& step : hunk.lines) {
    if (IsChange(step)) CopyThrough(line - 1);
    if (step.mark == '+') {
      Append(step.text);
      if (step.has_newline) result_ += '\n';
      ++growth_;
      continue;
    }
    if (step.mark == '-') {
      done_ = line;
      --growth_;
    }
    ++line;
  }
  return true;
}

void Editor::CopyThrough(std::int64_t line) {
  if (const std::int64_t end = std::min(line, std::ssize(input_.lines)); done_ < end) {
    Append({input_.lines[static_cast<std::size_t>(done_)].begin(),
            input_.lines[static_cast<std::size_t>(end - 1)].end()});
  }
  done_ = line;
}

void Editor::Append(std::string_view text) {
  charge_.Set(result_.size() + text.size());
  if (!result_.empty() && !result_.ends_with('\n')) result_ += '\n';
  result_ += text;
}

std::string Editor::Finish() {
  CopyThrough(std::ssize(input_.lines));
  return std::move(result_);
}

bool Editor::DiffersInLineEnds(const Target& target, std::int64_t line) const {
  if (target.lines.empty() || input_.lines.empty()) return false;
  line = std::clamp<std::int64_t>(line, 1, std::ssize(input_.lines));
  return target.lines.front().text.ends_with('\r') !=
         input_.lines[static_cast<std::size_t>(line - 1)].ends_with("\r\n");
}

}  // namespace shunt::commands::patch
