#include <algorithm>

#include "base/text/unicode.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  char delimiter = '\n';
  std::vector<std::string> files;
};

void Reverse(std::string_view line, std::string& reversed) {
  reversed.resize(line.size());
  if (IsAscii(line)) {
    std::reverse_copy(line.begin(), line.end(), reversed.begin());
    return;
  }
  while (!line.empty()) {
    const std::size_t size = DecodeRune(line).size;
    line.copy(&reversed[line.size() - size], size);
    line.remove_prefix(size);
  }
}

void PrintReversed(Reader& in, Output& out, char delimiter) {
  std::string reversed;
  while (const auto line = in.NextLine(delimiter)) {
    Reverse(*line, reversed);
    out.Write(reversed);
    if (!in.missing_delimiter()) out.Put(delimiter);
  }
}

bool ReverseFile(Context& ctx, const std::string& path, char delimiter) {
  Expected<StreamPtr> stream = ctx.files.Open(path);
  if (!stream) {
    ctx.Warn("cannot open {}: {}", path, stream.error().Message());
    return false;
  }
  try {
    Reader in(std::move(*stream));
    PrintReversed(in, ctx.out, delimiter);
    return true;
  } catch (const StreamError& failure) {
    if (failure.direction != StreamError::Direction::kRead) throw;
    ctx.Warn("{}: {}", path, failure.error.Message());
    return false;
  }
}

int Run(Context& ctx, const Args& args) {
  if (args.files.empty()) PrintReversed(ctx.in, ctx.out, args.delimiter);
  int status = 0;
  for (const std::string& path : args.files) {
    if (!ReverseFile(ctx, path, args.delimiter)) status = 1;
  }
  return status;
}

}  // namespace

Command Rev() {
  return Spec<Args>("rev", "[OPTION]... [FILE]...", "Reverse the characters of each line.")
      .Flag('0', "zero", &Args::delimiter, '\0', "lines end with NUL")
      .Operands(&Args::files, Role::kRead)
      .Runs(Run);
}

}  // namespace shunt::commands
