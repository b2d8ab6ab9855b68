#include <algorithm>

#include "base/text/unicode.h"
#include "commands/diff/comparison.h"

namespace shunt::commands {
namespace {

using diff::Lines;

// An empty view once none is left. No line is empty, since it has its newline.
std::string_view TakeLine(Lines& lines) {
  if (lines.empty()) return {};
  const std::string_view line = lines.front();
  lines = lines.subspan(1);
  return line;
}

class Columns {
 public:
  Columns(Output& out, const DiffArgs& args) : out_(out), args_(args) {
    constexpr std::size_t kGutter = 3;
    const std::size_t step = args.expands_tabs ? 1 : args.tab_size;
    const std::size_t offset = (args.width + step + kGutter) / (2 * step) * step;
    if (offset > kGutter && args.width > offset) {
      half_width_ = std::min(offset - kGutter, args.width - offset);
    }
    right_start_ = half_width_ > 0 ? offset : args.width;
  }

  // The sides differ in length where an edit is ignored.
  void Common(Lines left, Lines right) {
    if (args_.omits_common) return;
    Rows(left, args_.left_column ? Lines() : right, "( )");
  }

  void Changed(Lines left, Lines right) { Rows(left, right, "<|>"); }

 private:
  // `marks` are for a row with only the left side, with both, and with only the right.
  void Rows(Lines left, Lines right, std::string_view marks) {
    while (!left.empty() || !right.empty()) {
      const char mark = marks[(left.empty() ? 1 : 0) + (right.empty() ? 0 : 1)];
      const std::string_view first = TakeLine(left);
      const std::string_view second = TakeLine(right);
      const Paint paint = mark == '<' ? Paint::kOld : Paint::kNew;
      Painted(out_, args_, mark == '<' || mark == '>' ? paint : Paint::kNone,
              [&] { Row(first, mark, second); });
    }
  }

  void Row(std::string_view left, char mark, std::string_view right) {
    std::size_t column = Half(WithoutNewline(left), 0);
    if (mark == '|' && left.ends_with('\n') != right.ends_with('\n')) {
      mark = left.ends_with('\n') ? '/' : '\\';
    }
    if (mark != ' ') {
      const std::size_t middle = (half_width_ + right_start_ - 1) / 2;
      Pad(column, middle);
      out_.Put(mark);
      column = middle + 1;
    }
    if (!WithoutNewline(right).empty()) {
      Pad(column, right_start_);
      Half(WithoutNewline(right), right_start_);
    }
    if (left.ends_with('\n') || right.ends_with('\n')) out_.Put('\n');
  }

  // Prints what fits of `text`, and returns its width.
  std::size_t Half(std::string_view text, std::size_t indent) {
    std::size_t wanted = 0;  // The column if nothing were cut off.
    std::size_t column = 0;
    while (!text.empty()) {
      const Rune rune = DecodeRune(text);
      const std::string_view bytes = text.substr(0, rune.size);
      text.remove_prefix(rune.size);
      if (bytes == "\t") {
        const std::size_t stop = wanted + args_.tab_size - wanted % args_.tab_size;
        if (wanted == column) column = Tab(column, stop);
        wanted = stop;
      } else if (bytes == "\r") {
        out_.Put('\r');
        Pad(0, indent);
        wanted = column = 0;
      } else {
        const int width = rune.valid ? RuneWidth(rune.code) : 0;
        wanted += static_cast<std::size_t>(std::max(width, 0));
        if (bytes == "\b" && wanted > 0) --wanted;
        if (wanted > half_width_) continue;
        out_.Write(bytes);
        column = wanted;
      }
    }
    return column;
  }

  std::size_t Tab(std::size_t column, std::size_t stop) {
    if (!args_.expands_tabs && stop >= half_width_) return column;
    stop = std::min(stop, half_width_);
    Pad(column, stop);
    return stop;
  }

  void Pad(std::size_t from, std::size_t to) {
    if (from >= to) return;
    const std::size_t tabs = args_.expands_tabs ? 0 : to / args_.tab_size - from / args_.tab_size;
    out_.Repeat('\t', tabs);
    out_.Repeat(' ', tabs > 0 ? to % args_.tab_size : to - from);
  }

  Output& out_;
  const DiffArgs& args_;
  std::size_t half_width_ = 0;
  std::size_t right_start_ = 0;
};

}  // namespace

void PrintColumns(Output& out, const DiffArgs& args, const Comparison& comparison) {
  Columns columns(out, args);
  const auto& [before, after, edits] = comparison;
  std::size_t left = 0;
  std::size_t right = 0;
  for (const diff::Edit& edit : edits) {
    if (edit.ignored) continue;
    columns.Common(before.first(edit.before.begin).subspan(left),
                   after.first(edit.after.begin).subspan(right));
    columns.Changed(edit.before.Of(before), edit.after.Of(after));
    left = edit.before.end;
    right = edit.after.end;
  }
  columns.Common(before.subspan(left), after.subspan(right));
}

}  // namespace shunt::commands
