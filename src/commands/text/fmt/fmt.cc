#include <algorithm>

#include "base/text/text.h"
#include "commands/text/fmt/breaks.h"
#include "toolkit/inputs.h"
#include "toolkit/numbers.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using filling::Word;
using Columns = std::int64_t;

constexpr Columns kTabWidth = 8;
constexpr Columns kUsualWidth = 75;
constexpr Columns kMostWidth = 2500;
constexpr Columns kTaggedIndent = 3;
// A longer paragraph is filled in pieces.
constexpr std::size_t kMostWords = 998;
constexpr std::size_t kMostBytes = 5000;

struct Args {
  bool crown = false;
  bool tagged = false;
  bool split_only = false;
  bool uniform = false;
  std::string prefix;
  std::optional<std::string> width;
  std::optional<std::string> goal;
  std::vector<std::string> files;
};

class Filler {
 public:
  Filler(Reader& in, Output& out, const Args& args, const filling::Shape& shape)
      : in_(in), out_(out), args_(args), shape_(shape), prefix_(args.prefix) {
    for (; prefix_.starts_with(' '); ++least_margin_) prefix_.remove_prefix(1);
    prefix_room_ = std::ssize(prefix_);
    while (prefix_.ends_with(' ')) prefix_.remove_suffix(1);
  }

  void Run() {
    for (NextLine(); !ended_;) {
      if (HasText() && line_margin_ >= least_margin_) {
        FillParagraph();
      } else {
        CopyLine();
        NextLine();
      }
    }
  }

 private:
  // Reads a line, and steps over its prefix and indent.
  void NextLine() {
    const auto line = in_.NextLine();
    ended_ = !line;
    rest_ = line.value_or("");
    column_ = 0;
    SkipBlanks();
    line_margin_ = prefix_.empty() ? std::min(least_margin_, column_) : column_;
    for (const char expected : prefix_) {
      if (!rest_.starts_with(expected)) return;
      rest_.remove_prefix(1);
      ++column_;
    }
    SkipBlanks();
  }

  void SkipBlanks() {
    for (; !rest_.empty() && IsBlank(rest_[0]); rest_.remove_prefix(1)) {
      uses_tabs_ = uses_tabs_ || rest_[0] == '\t';
      column_ += rest_[0] == '\t' ? kTabWidth - column_ % kTabWidth : 1;
    }
  }

  bool HasText() const { return !rest_.empty() && column_ >= line_margin_ + prefix_room_; }
  bool GoesOn() const { return HasText() && line_margin_ == margin_; }

  void CopyLine() {
    printed_ = 0;
    const bool has_prefix = column_ > line_margin_;
    if (has_prefix || !rest_.empty()) {
      PrintSpace(line_margin_);
      Print(prefix_.substr(0, column_ - line_margin_));
      if (!rest_.empty()) PrintSpace(column_ - printed_);
    }
    out_.Write(rest_);
    if (!in_.missing_delimiter() || (has_prefix && rest_.empty())) out_.Put('\n');
  }

  void FillParagraph() {
    shape_.previous_length = 0;
    shape_.first_indent = column_;
    margin_ = line_margin_;
    TakeWords();
    SetOtherIndent(GoesOn());
    const bool lone_tag = args_.tagged && !args_.crown && column_ == shape_.first_indent;
    while (!args_.split_only && !lone_tag && GoesOn() && column_ == shape_.other_indent)
      TakeWords();
    words_.back().has_period = words_.back().ends_sentence = true;
    ChooseBreaks(words_, shape_);
    PrintWords(words_.size());
  }

  void SetOtherIndent(bool goes_on) {
    const Columns first = shape_.first_indent;
    Columns& other = shape_.other_indent;
    if (args_.split_only || (!args_.crown && !args_.tagged)) {
      other = first;
    } else if (args_.crown) {
      other = goes_on ? column_ : first;
    } else if (goes_on && column_ != first) {
      other = column_;
    } else if (other == first) {
      other = first == 0 ? kTaggedIndent : 0;
    }
  }

  void TakeWords() {
    while (!rest_.empty()) {
      Word word({rest_.begin(), std::find_if(rest_.begin() + 1, rest_.end(), IsSpace)});
      rest_.remove_prefix(word.text.size());
      if (!words_.empty() && bytes_ + word.text.size() > kMostBytes) PrintSome();
      const Columns end = column_ += word.size();
      SkipBlanks();
      word.space = column_ - end;
      word.ends_sentence = word.has_period && (rest_.empty() || word.space > 1);
      if (rest_.empty() || args_.uniform) word.space = word.ends_sentence ? 2 : 1;
      if (words_.size() == kMostWords) PrintSome();
      bytes_ += word.text.size();
      words_.push_back(std::move(word));
    }
    NextLine();
  }

  void PrintSome() {
    SetOtherIndent(true);
    ChooseBreaks(words_, shape_);
    PrintWords(filling::ChooseCut(words_));
  }

  // Prints and drops the first `count` words, after which a line ends.
  void PrintWords(std::size_t count) {
    for (std::size_t start = 0; start < count; start = words_[start].next_line) {
      printed_ = 0;
      PrintSpace(margin_);
      Print(prefix_);
      PrintSpace((start == 0 ? shape_.first_indent : shape_.other_indent) - printed_);
      for (std::size_t i = start; i < words_[start].next_line; ++i) {
        if (i > start) PrintSpace(words_[i - 1].space);
        Print(words_[i].text);
        bytes_ -= words_[i].text.size();
      }
      shape_.previous_length = std::min(printed_, 2 * kMostWidth);
      out_.Put('\n');
    }
    words_.erase(words_.begin(), words_.begin() + static_cast<std::ptrdiff_t>(count));
  }

  void Print(std::string_view text) {
    out_.Write(text);
    printed_ += std::ssize(text);
  }

  void PrintSpace(Columns count) {
    if (count <= 0) return;
    const Columns end = printed_ + count;
    if (uses_tabs_ && printed_ + 1 < end - end % kTabWidth) {
      out_.Repeat('\t', end / kTabWidth - printed_ / kTabWidth);
      count = end % kTabWidth;
    }
    out_.Repeat(' ', count);
    printed_ = end;
  }

  Reader& in_;
  Output& out_;
  const Args& args_;
  filling::Shape shape_;
  std::string_view prefix_;   // Without the spaces around it.
  Columns least_margin_ = 0;  // The spaces before it.
  Columns prefix_room_ = 0;   // Its size with the spaces after it.

  std::string_view rest_;  // Of the current line, from `column_` on.
  Columns column_ = 0;
  Columns line_margin_ = 0;  // Where its prefix starts.
  bool ended_ = false;
  bool uses_tabs_ = false;

  std::vector<Word> words_;
  std::size_t bytes_ = 0;
  Columns margin_ = 0;  // Where the paragraph's prefix starts.
  Columns printed_ = 0;
};

Columns ParseWidth(std::string_view text, std::uint64_t most) {
  return static_cast<Columns>(ParseCountOrDie(text, "invalid width", kNoSuffixes, {0, most}));
}

int Run(Context& ctx, const Args& args) {
  filling::Shape shape;
  shape.width = args.width ? ParseWidth(*args.width, kMostWidth) : kUsualWidth;
  shape.goal = args.goal ? ParseWidth(*args.goal, shape.width) : shape.width * 187 / 200;
  if (args.goal && !args.width) shape.width = shape.goal + 10;
  const auto fill = [&](Reader& in, std::string_view) { Filler(in, ctx.out, args, shape).Run(); };
  return ForEachInput(ctx, args.files, fill, kVerboseWording);
}

}  // namespace

Command Fmt() {
  return Spec<Args>("fmt", "[-WIDTH] [OPTION]... [FILE]...", "Refill the paragraphs of each FILE.")
      .Flag('c', "crown-margin", &Args::crown, "keep the indents of the first two lines")
      .Value('p', "prefix", "STRING", &Args::prefix, "refill only lines that start with STRING")
      .Flag('s', "split-only", &Args::split_only, "break long lines, but join none")
      .Flag('t', "tagged-paragraph", &Args::tagged, "the first line's indent differs from the rest")
      .Flag('u', "uniform-spacing", &Args::uniform, "one space after a word, two after a sentence")
      .Value('w', "width", "WIDTH", &Args::width, "the longest line; 75 by default")
      .AlsoAsDashNumber()
      .Value('g', "goal", "WIDTH", &Args::goal, "the best length; 93% of the longest by default")
      .Operands(&Args::files, Role::kRead)
      .Runs(Run);
}

}  // namespace shunt::commands
