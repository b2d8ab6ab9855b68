#include <algorithm>

#include "base/diff/unified.h"
#include "base/text/text.h"
#include "commands/diff/comparison.h"

namespace shunt::commands {
namespace {

using diff::Edit;
using diff::FirstAndLast;
using diff::Hunk;
using diff::Range;
using Style = DiffArgs::Style;

char LetterOf(const Edit& edit) {
  if (edit.before.empty()) return 'a';
  return edit.after.empty() ? 'd' : 'c';
}

class Printer {
 public:
  Printer(Output& out, const DiffArgs& args, const LineRules& rules, const Comparison& comparison)
      : out_(out),
        args_(args),
        rules_(rules),
        before_(comparison.before),
        after_(comparison.after) {}

  void Normal(const Edit& edit) {
    Heading(Paint::kNumbers, FirstAndLast(edit.before) + LetterOf(edit) + FirstAndLast(edit.after));
    for (const std::string_view line : edit.before.Of(before_)) Line("< ", line, Paint::kOld);
    if (LetterOf(edit) == 'c') out_.Write("---\n");
    for (const std::string_view line : edit.after.Of(after_)) Line("> ", line, Paint::kNew);
  }

  void Ed(const Edit& edit) {
    out_.WriteLine(FirstAndLast(edit.before) + LetterOf(edit));
    bool inserting = true;
    for (const std::string_view line : edit.after.Of(after_)) {
      if (!inserting) out_.Write("a\n");
      // A lone dot would end the insertion.
      inserting = line != ".\n";
      Text(inserting ? line : "..\n.\ns/.//\n");
    }
    if (inserting && !edit.after.empty()) out_.Write(".\n");
  }

  void Rcs(const Edit& edit) {
    if (!edit.before.empty()) out_.Print("d{} {}\n", edit.before.begin + 1, edit.before.size());
    if (!edit.after.empty()) out_.Print("a{} {}\n", edit.before.end, edit.after.size());
    for (const std::string_view line : edit.after.Of(after_)) Text(line);
  }

  void Unified(const Hunk& hunk) {
    Painted(out_, args_, Paint::kNumbers,
            [&] { out_.Write(diff::UnifiedHeading(hunk.before, hunk.after)); });
    out_.WriteLine(FunctionOf(hunk));
    diff::ForEachUnifiedLine(hunk, before_, after_, [&](char mark, std::string_view line) {
      if (mark == ' ') return Line(" ", line, Paint::kNone);
      Line({&mark, 1}, line, mark == '-' ? Paint::kOld : Paint::kNew);
    });
  }

  void Context(const Hunk& hunk) {
    out_.WriteLine("***************" + FunctionOf(hunk));
    Heading(Paint::kNumbers, fmt::format("*** {} ****", FirstAndLast(hunk.before)));
    ContextSide(hunk.edits, &Edit::before, hunk.before, before_, "- ", Paint::kOld);
    Heading(Paint::kNumbers, fmt::format("--- {} ----", FirstAndLast(hunk.after)));
    ContextSide(hunk.edits, &Edit::after, hunk.after, after_, "+ ", Paint::kNew);
  }

  void Heading(Paint paint, std::string_view text) {
    Painted(out_, args_, paint, [&] { out_.Write(text); });
    out_.Put('\n');
  }

 private:
  void ContextSide(std::span<const Edit> edits, Range Edit::* side, Range range, diff::Lines lines,
                   std::string_view mark, Paint paint) {
    if (std::ranges::all_of(edits, &Range::empty, side)) return;
    std::size_t next = range.begin;
    const auto print_until = [&](std::size_t end, std::string_view prefix) {
      for (; next < end; ++next) Line(prefix, lines[next], paint);
    };
    for (const Edit& edit : edits) {
      print_until((edit.*side).begin, "  ");
      print_until((edit.*side).end, LetterOf(edit) == 'c' ? "! " : mark);
    }
    print_until(range.end, "  ");
  }

  // With a blank before it, if there is one.
  std::string FunctionOf(const Hunk& hunk) {
    if (!args_.shows_functions()) return {};
    for (std::size_t i = hunk.before.begin; i > searched_; --i) {
      if (!rules_.StartsFunction(before_[i - 1])) continue;
      function_ = ' ' + std::string(TrimSpace(TrimSpace(before_[i - 1]).substr(0, 40)));
      break;
    }
    searched_ = hunk.before.begin;
    return function_;
  }

  void Line(std::string_view prefix, std::string_view line, Paint paint) {
    const bool is_bare = args_.bare_empty_lines && line == "\n";
    if ((is_bare || args_.initial_tab) && prefix.ends_with(' ')) prefix.remove_suffix(1);
    if (is_bare && prefix == " ") prefix = {};
    Painted(out_, args_, paint, [&] {
      out_.Write(prefix);
      if (args_.initial_tab && !is_bare) out_.Put('\t');
      Text(WithoutNewline(line));
    });
    out_.Put('\n');
    if (!line.ends_with('\n')) out_.Write(diff::kNoNewlineNote);
  }

  void Text(std::string_view text) {
    out_.Write(args_.expands_tabs ? std::string_view(ExpandTabs(text, args_.tab_size)) : text);
  }

  Output& out_;
  const DiffArgs& args_;
  const LineRules& rules_;
  const diff::Lines before_;
  const diff::Lines after_;
  std::string function_;
  std::size_t searched_ = 0;
};

}  // namespace

void PrintEdits(Output& out, const DiffArgs& args, const LineRules& rules,
                const Comparison& comparison, const std::array<std::string, 2>& names) {
  Printer printer(out, args, rules, comparison);
  std::span<const Edit> edits = comparison.edits;
  const Style style = args.style();
  if (style == Style::kUnified || style == Style::kContext) {
    const bool unified = style == Style::kUnified;
    printer.Heading(Paint::kHeader, (unified ? "--- " : "*** ") + names[0]);
    printer.Heading(Paint::kHeader, (unified ? "+++ " : "--- ") + names[1]);
    while (const auto hunk = diff::TakeHunk(edits, args.context(), comparison.before.size())) {
      unified ? printer.Unified(*hunk) : printer.Context(*hunk);
    }
    return;
  }
  for (std::size_t i = 0; i < edits.size(); ++i) {
    // ed works from the end, so that the numbers stay true.
    const Edit& edit = edits[style == Style::kEd ? edits.size() - 1 - i : i];
    if (edit.ignored) continue;
    if (style == Style::kNormal) printer.Normal(edit);
    if (style == Style::kEd) printer.Ed(edit);
    if (style == Style::kRcs) printer.Rcs(edit);
  }
}

}  // namespace shunt::commands
