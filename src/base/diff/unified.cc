#include "base/diff/unified.h"

#include <fmt/core.h>

#include <algorithm>

namespace shunt::diff {
namespace {

std::string StartAndCount(Range range) {
  if (range.size() == 1) return std::to_string(range.end);
  return fmt::format("{},{}", range.empty() ? range.begin : range.begin + 1, range.size());
}

}  // namespace

std::optional<Hunk> TakeHunk(std::span<const Edit>& rest, std::size_t context,
                             std::size_t line_count) {
  context = std::min(context, line_count);
  const auto are_apart = [&](const Edit& edit, const Edit& next) {
    return next.before.begin - edit.before.end >= (next.ignored ? context : 2 * context + 1);
  };
  while (!rest.empty()) {
    CheckBudget();
    const auto last = std::min(std::ranges::adjacent_find(rest, are_apart), rest.end() - 1);
    const std::span<const Edit> edits(rest.begin(), last + 1);
    rest = rest.subspan(edits.size());
    if (std::ranges::all_of(edits, &Edit::ignored)) continue;
    const Edit& first = edits.front();
    const std::size_t above = std::min({context, first.before.begin, first.after.begin});
    const std::size_t below = std::min(context, line_count - last->before.end);
    return Hunk{{first.before.begin - above, last->before.end + below},
                {first.after.begin - above, last->after.end + below},
                edits};
  }
  return std::nullopt;
}

std::string UnifiedHeading(Range before, Range after) {
  return fmt::format("@@ -{} +{} @@", StartAndCount(before), StartAndCount(after));
}

std::string FirstAndLast(Range range) {
  if (range.size() <= 1) return std::to_string(range.end);
  return fmt::format("{},{}", range.begin + 1, range.end);
}

void ForEachUnifiedLine(const Hunk& hunk, Lines before, Lines after,
                        const std::function<void(char, std::string_view)>& visit) {
  const auto visit_all = [&](char mark, Range range, Lines lines) {
    for (const std::string_view line : range.Of(lines)) visit(mark, line);
  };
  std::size_t next = hunk.before.begin;
  for (const Edit& edit : hunk.edits) {
    visit_all(' ', {next, edit.before.begin}, before);
    visit_all('-', edit.before, before);
    visit_all('+', edit.after, after);
    next = edit.before.end;
  }
  visit_all(' ', {next, hunk.before.end}, before);
}

bool LooksBinary(std::string_view text) { return text.substr(0, 4096).contains('\0'); }

std::string HeaderName(std::string_view name) {
  constexpr std::string_view kSpecial = "\a\b\t\n\v\f\r\"\\";
  constexpr std::string_view kLetters = "abtnvfr\"\\";
  std::string escaped;
  for (const char byte : name) {
    const auto code = static_cast<unsigned char>(byte);
    if (const std::size_t i = kSpecial.find(byte); i != std::string_view::npos) {
      escaped += {'\\', kLetters[i]};
    } else if (code < ' ' || code >= 0x80) {
      escaped += fmt::format("\\{:03o}", code);
    } else {
      escaped += byte;
    }
  }
  return escaped == name && !name.contains(' ') ? escaped : '"' + escaped + '"';
}

std::string UnifiedDiff(LabelledText before, LabelledText after, std::size_t context) {
  if (before.text == after.text) return {};
  if (LooksBinary(before.text) || LooksBinary(after.text)) {
    return fmt::format("Binary files {} and {} differ\n", before.label, after.label);
  }
  const SplitText first(before.text);
  const SplitText second(after.text);
  const std::vector<Edit> edits =
      FindEdits(first.lines, second.lines, {.horizon = context, .make_key = {}});
  std::string result = fmt::format("--- {}\n+++ {}\n", before.label, after.label);
  MemoryCharge charge;
  std::span<const Edit> rest = edits;
  while (const std::optional<Hunk> hunk = TakeHunk(rest, context, first.lines.size())) {
    result += UnifiedHeading(hunk->before, hunk->after) + '\n';
    ForEachUnifiedLine(*hunk, first.lines, second.lines, [&](char mark, std::string_view line) {
      charge.Set(result.size() + line.size());
      result.append(1, mark).append(line);
      if (!line.ends_with('\n')) result.append("\n").append(kNoNewlineNote);
    });
  }
  return result;
}

}  // namespace shunt::diff
