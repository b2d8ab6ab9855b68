#include "toolkit/inputs.h"
#include "toolkit/numbers.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

constexpr std::size_t kTabWidth = 8;

struct Args {
  bool bytes = false;
  bool at_blanks = false;
  std::size_t width = 80;
  std::vector<std::string> files;
};

// How many bytes of `text` fit on a line: at least one, if there is one.
std::size_t CountFitting(std::string_view text, const Args& args) {
  if (args.bytes || (text.size() <= args.width && !text.contains('\t')))
    return std::min(text.size(), args.width);
  std::size_t column = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    switch (text[i]) {
      case '\b': column -= column > 0 ? 1 : 0; break;
      case '\r': column = 0; break;
      case '\t': column += kTabWidth - column % kTabWidth; break;
      default: ++column;
    }
    if (column > args.width && i > 0) return i;
  }
  return text.size();
}

// Prints the full lines that `text` folds into, and returns the rest.
std::string_view PrintFullLines(std::string_view text, const Args& args, Output& out) {
  for (std::size_t size; (size = CountFitting(text, args)) < text.size();
       text.remove_prefix(size)) {
    if (args.at_blanks) {
      const std::size_t blank = text.find_last_of(" \t", size - 1);
      if (blank != std::string_view::npos) size = blank + 1;
    }
    out.WriteLine(text.substr(0, size));
  }
  return text;
}

// Works on chunks, so that an endless line flows through.
void FoldInput(Reader& in, const Args& args, Output& out) {
  std::string open_line;
  MemoryCharge charge;
  for (std::string_view chunk; !(chunk = in.Peek()).empty();) {
    const std::size_t end = chunk.find('\n');
    std::string_view text = chunk.substr(0, end);
    if (!open_line.empty()) {
      charge.Set(open_line.size() + text.size());
      text = open_line += text;
    }
    text = PrintFullLines(text, args, out);
    if (end == std::string_view::npos) {
      open_line = text;
      in.Consume(chunk.size());
    } else {
      out.WriteLine(text);
      open_line.clear();
      in.Consume(end + 1);
    }
  }
  out.Write(open_line);
}

int Run(Context& ctx, const Args& args) {
  return ForEachInput(ctx, args.files,
                      [&](Reader& in, std::string_view) { FoldInput(in, args, ctx.out); });
}

void SetWidth(Args& args, std::string_view text) {
  args.width = ParseCountOrDie(text, "invalid number of columns", kNoSuffixes,
                               {1, SIZE_MAX - kTabWidth - 1});
}

}  // namespace

Command Fold() {
  return Spec<Args>("fold", "[OPTION]... [FILE]...", "Break the long lines of each FILE.")
      .Flag('b', "bytes", &Args::bytes, "tabs, backspaces and returns take one column too")
      .Flag('s', "spaces", &Args::at_blanks, "break after a blank where there is one")
      .Value('w', "width", "WIDTH", SetWidth, "break at WIDTH columns, not at 80")
      .AlsoAsDashNumber()
      .Operands(&Args::files, Role::kRead)
      .Runs(Run);
}

}  // namespace shunt::commands
