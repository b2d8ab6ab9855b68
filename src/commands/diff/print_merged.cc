// The style of -D and the --*-format options.

#include <algorithm>

#include "base/text/text.h"
#include "commands/diff/comparison.h"
#include "toolkit/conversion.h"

namespace shunt::commands {
namespace {

using diff::Edit;
using diff::Range;
using Group = DiffArgs::Group;
using Text = std::string_view;
// The number that a letter stands for.
using Variables = std::function<std::optional<std::size_t>(char letter)>;

bool Take(Text& rest, Text prefix) {
  if (!rest.starts_with(prefix)) return false;
  rest.remove_prefix(prefix.size());
  return true;
}

char TakeByte(Text& rest) {
  const char byte = rest.empty() ? '\0' : rest.front();
  if (!rest.empty()) rest.remove_prefix(1);
  return byte;
}

std::optional<std::size_t> TakeNumber(Text& rest, int base = 10) {
  const Text digits(rest.begin(), std::ranges::find_if_not(rest, IsDigit));
  rest.remove_prefix(digits.size());
  return ParseInteger<std::uint32_t>(digits, base);
}

// The rest of %c'C' or %c'\OOO'.
std::optional<char> TakeCharacter(Text& rest) {
  char byte = TakeByte(rest);
  if (byte == '\\') byte = static_cast<char>(TakeNumber(rest, 8).value_or('\\'));
  return Take(rest, "'") ? std::optional(byte) : std::nullopt;
}

// Expands what follows a percent sign in either kind of format, to `out` unless that is null. What
// is not valid stands for itself.
void ExpandShared(Output* out, Text& format, const Variables& variables) {
  Text rest = format;
  std::optional<char> byte;
  if (Take(rest, "%")) {
    byte = '%';
  } else if (Take(rest, "c'")) {
    byte = TakeCharacter(rest);
  } else {
    Conversion conversion;
    while (!rest.empty() && Text("-'0").contains(rest.front())) conversion.AddFlag(TakeByte(rest));
    conversion.width = TakeNumber(rest).value_or(0);
    if (Take(rest, ".")) conversion.precision = TakeNumber(rest).value_or(0);
    conversion.letter = TakeByte(rest);
    const std::optional<std::size_t> value = variables(TakeByte(rest));
    if (value && Text("doxX").contains(conversion.letter)) {
      if (out != nullptr) WriteInteger(*out, conversion, *value);
      format = rest;
      return;
    }
  }
  if (byte) format = rest;
  if (out != nullptr) out->Put(byte.value_or('%'));
}

std::optional<std::size_t> GroupVariable(const Edit& group, char letter) {
  const Range range = letter >= 'a' ? group.before : group.after;
  const std::array values{range.begin, range.begin + 1, range.end, range.end + 1, range.size()};
  const std::size_t index = Text("eflmnEFLMN").find(letter);
  return index == Text::npos ? std::nullopt : std::optional(values[index % values.size()]);
}

// The start of %(A=B?THEN:ELSE), up to the question mark.
std::optional<bool> TakeCondition(Text& format, const Variables& variables) {
  Text rest = format;
  const auto operand = [&](Text before) -> std::optional<std::size_t> {
    if (!Take(rest, before) || rest.empty()) return std::nullopt;
    return IsDigit(rest.front()) ? TakeNumber(rest) : variables(TakeByte(rest));
  };
  const std::optional<std::size_t> left = operand("(");
  const std::optional<std::size_t> right = operand("=");
  if (!left || !right || !Take(rest, "?")) return std::nullopt;
  format = rest;
  return left == right;
}

class Merger {
 public:
  Merger(Output& out, const DiffArgs& args, const Comparison& comparison)
      : out_(out), args_(args), comparison_(comparison) {
    const auto& given = args.group_formats;
    const std::optional<std::string>& changed = given[Group::kChanged];
    formats_[Group::kOld] = given[Group::kOld].value_or(changed.value_or("%<"));
    formats_[Group::kNew] = given[Group::kNew].value_or(changed.value_or("%>"));
    formats_[Group::kUnchanged] = given[Group::kUnchanged].value_or("%=");
    formats_[Group::kChanged] = changed.value_or(formats_[Group::kOld] + formats_[Group::kNew]);
  }

  void Print(Group kind, const Edit& group) {
    if (group.before.empty() && group.after.empty()) return;
    Text format = formats_[kind];
    ExpandGroup(&out_, format, '\0', group);
  }

 private:
  // Up to and including `end`. A null `out` is for the branch that a condition does not take.
  void ExpandGroup(Output* out, Text& format, char end, const Edit& group) {
    CheckStack();
    CheckBudget();
    const Variables variables = [&](char letter) { return GroupVariable(group, letter); };
    while (!format.empty() && !Take(format, {&end, 1})) {
      if (const char byte = TakeByte(format); byte != '%') {
        if (out != nullptr) out->Put(byte);
      } else if (const std::size_t kind = Text("<>=").find(format.substr(0, 1));
                 !format.empty() && kind != Text::npos) {
        format.remove_prefix(1);
        if (out != nullptr) PrintLines(static_cast<Group>(kind), group);
      } else if (const std::optional<bool> holds = TakeCondition(format, variables)) {
        ExpandGroup(*holds ? out : nullptr, format, ':', group);
        ExpandGroup(*holds ? nullptr : out, format, ')', group);
      } else {
        ExpandShared(out, format, variables);
      }
    }
  }

  void PrintLines(Group kind, const Edit& group) {
    const Range range = kind == Group::kNew ? group.after : group.before;
    const diff::Lines lines = kind == Group::kNew ? comparison_.after : comparison_.before;
    const std::string format = args_.line_formats[kind].value_or("%l\n");
    for (std::size_t i = range.begin; i < range.end; ++i) PrintLine(format, lines[i], i + 1);
  }

  void PrintLine(Text format, Text line, std::size_t number) {
    while (!format.empty()) {
      if (const char byte = TakeByte(format); byte != '%') {
        out_.Put(byte);
      } else if (format.starts_with('l') || format.starts_with('L')) {
        const Text text = TakeByte(format) == 'l' ? WithoutNewline(line) : line;
        out_.Write(args_.expands_tabs ? Text(ExpandTabs(text, args_.tab_size)) : text);
      } else {
        ExpandShared(&out_, format, [&](char letter) {
          return letter == 'n' ? std::optional(number) : std::nullopt;
        });
      }
    }
  }

  Output& out_;
  const DiffArgs& args_;
  const Comparison& comparison_;
  std::array<std::string, 4> formats_;
};

}  // namespace

void PrintMerged(Output& out, const DiffArgs& args, const Comparison& comparison) {
  Merger merger(out, args, comparison);
  Edit last;
  const auto print_common = [&](std::size_t before_end, std::size_t after_end) {
    merger.Print(Group::kUnchanged, {{last.before.end, before_end}, {last.after.end, after_end}});
  };
  for (const Edit& edit : comparison.edits) {
    if (edit.ignored) continue;
    print_common(edit.before.begin, edit.after.begin);
    const Group one_sided = edit.before.empty() ? Group::kNew : Group::kOld;
    merger.Print(edit.before.empty() || edit.after.empty() ? one_sided : Group::kChanged, edit);
    last = edit;
  }
  print_common(comparison.before.size(), comparison.after.size());
}

}  // namespace shunt::commands
