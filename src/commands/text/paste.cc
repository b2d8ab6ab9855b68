#include <deque>

#include "commands/text/operands.h"
#include "toolkit/inputs.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::string separators = "\t";
  bool serial = false;
  char delimiter = '\n';
  std::vector<std::string> files;
};

// The list of -d, used in turn. NUL stands for no separator.
class Separators {
 public:
  explicit Separators(std::string_view list) {
    constexpr std::string_view kLetters = "0bfnrtv";
    constexpr std::string_view kMeanings{"\0\b\f\n\r\t\v", kLetters.size()};
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (list[i] != '\\') {
        bytes_ += list[i];
        continue;
      }
      if (++i == list.size()) Die("delimiter list ends with an unescaped backslash: {}", list);
      const std::size_t known = kLetters.find(list[i]);
      bytes_ += known == std::string_view::npos ? list[i] : kMeanings[known];
    }
    if (bytes_.empty()) bytes_ += '\0';
  }

  void Rewind() { next_ = 0; }
  void WriteNext(Output& out) {
    if (bytes_[next_] != '\0') out.Put(bytes_[next_]);
    if (++next_ == bytes_.size()) next_ = 0;
  }

 private:
  std::string bytes_;
  std::size_t next_ = 0;
};

int PasteSerially(Context& ctx, const Args& args, Separators& separators) {
  return ForEachInput(ctx, args.files, [&](Reader& in, std::string_view) {
    separators.Rewind();
    for (bool first = true; const auto line = in.NextLine(args.delimiter); first = false) {
      if (!first) separators.WriteNext(ctx.out);
      ctx.out.Write(*line);
    }
    ctx.out.Put(args.delimiter);
  });
}

struct Source {
  std::string_view name;
  Reader* in;  // Null once it has ended.
};

// False at its end.
bool ReadLine(Context& ctx, Source& source, char delimiter, std::string_view& line, int& status) {
  if (source.in == nullptr) return false;
  try {
    if (source.in->ReadLine(line, delimiter)) return true;
  } catch (const StreamError& failure) {
    WarnOfFile(ctx, "{}", source.name, failure.error);
    status = 1;
  }
  source.in = nullptr;
  return false;
}

int PasteSideBySide(Context& ctx, const Args& args, Separators& separators) {
  std::deque<Reader> opened;
  std::vector<Source> sources;
  for (const std::string& path : args.files) {
    sources.push_back({path, path == "-" ? &ctx.in : &opened.emplace_back(OpenOrDie(ctx, path))});
  }
  if (sources.empty()) sources.push_back({"-", &ctx.in});

  int status = 0;
  for (std::size_t row = 0;; ++row) {
    if (row % 64 == 0 || sources.size() > 64) CheckBudget();
    separators.Rewind();
    // Separators wait for a line, since a row in which every file has ended is not printed.
    std::size_t written = 0;
    bool any = false;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      std::string_view line;
      any |= ReadLine(ctx, sources[i], args.delimiter, line, status);
      if (!any) continue;
      for (; written < i; ++written) separators.WriteNext(ctx.out);
      ctx.out.Write(line);
    }
    if (!any) return status;
    ctx.out.Put(args.delimiter);
  }
}

int Run(Context& ctx, const Args& args) {
  Separators separators(args.separators);
  return (args.serial ? PasteSerially : PasteSideBySide)(ctx, args, separators);
}

}  // namespace

Command Paste() {
  return Spec<Args>("paste", "[OPTION]... [FILE]...", "Print the lines of FILEs side by side.")
      .Value('d', "delimiters", "LIST", &Args::separators,
             "separate with the bytes of LIST in turn, not with tabs")
      .Flag('s', "serial", &Args::serial, "join the lines of each file into one")
      .Flag('z', "zero-terminated", &Args::delimiter, '\0', "lines end with NUL")
      .Operands(&Args::files, Role::kRead)
      .Runs(Run);
}

}  // namespace shunt::commands
