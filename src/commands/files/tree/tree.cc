#include "base/text/unicode.h"
#include "commands/files/tree/drawing.h"
#include "toolkit/choice.h"
#include "toolkit/numbers.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Text = std::string_view;
using tree::Args;
using tree::First;
using tree::Names;
using tree::Order;

std::vector<std::string> RootsOf(const Args& args) {
  return args.roots.empty() ? std::vector<std::string>{"."} : args.roots;
}

int Run(Context& ctx, const Args& args) {
  std::optional<Output> file;
  if (args.output) {
    const Expected<StreamPtr> stream = ctx.files.Open(*args.output, kOpenWrite);
    if (!stream) Die("{}: {}", QuoteIfNeeded(*args.output), stream.error().Message());
    file.emplace(*stream);
  }
  tree::Drawing drawing(file ? *file : ctx.out, args, ctx.env);
  for (const std::string& root : RootsOf(args)) {
    MemoryCharge charge;
    drawing.Add(tree::Scan(ctx.files, args, root, charge));
  }
  drawing.Finish();
  if (file) file->Close();
  return drawing.failed() ? 2 : 0;
}

void SetLevels(Args& args, Text text) {
  args.levels = ParseCount(text).value_or(0);
  if (args.levels == 0) Die("Invalid level, must be greater than 0.");
}

void SetOrder(Args& args, Text word) {
  using enum Order;
  args.order = Choose<Order>("--sort", word,
                             {{"name", kName},
                              {"version", kVersion},
                              {"size", kSize},
                              {"mtime", kModified},
                              {"ctime", kChanged}});
}

void SetTimeFormat(Args& args, Text format) {
  args.time = true;
  args.time_format = format;
}

template <std::uint64_t Base>
void ShowSizes(Args& args) {
  args.size = true;
  args.size_base = Base;
}

void DeclareSelection(Spec<Args>& spec) {
  spec.Flag('a', kNoName, &Args::all, "include names that start with a dot")
      .Flag('d', kNoName, &Args::directories_only, "list only directories")
      .Flag('l', kNoName, &Args::follow, "follow symbolic links to directories")
      .Flag('x', kNoName, &Args::one_file_system, "do not enter other mounts")
      .Value('L', kNoName, "N", SetLevels, "go no more than N levels deep")
      .Value('P', kNoName, "PATTERN", &Args::wanted, "list only files that match; | means or")
      .Value('I', kNoName, "PATTERN", &Args::ignored, "omit what matches")
      .Flag(kNoLetter, "ignore-case", &Args::ignore_case, "in -P and -I")
      .Flag(kNoLetter, "matchdirs", &Args::match_directories,
            "list all of a directory that fits -P")
      .Flag(kNoLetter, "prune", &Args::prune, "omit directories with nothing listed in them")
      .Value(
          kNoLetter, "filelimit", "N",
          [](Args& args, Text text) { args.file_limit = ParseCountOrDie(text, "invalid limit"); },
          "do not open a directory with more than N entries")
      .Value(kNoLetter, "sort", "WORD", SetOrder, "name, version, size, mtime or ctime")
      .Flag('v', kNoName, &Args::order, Order::kVersion, "as --sort=version")
      .Flag('t', kNoName, &Args::order, Order::kModified, "as --sort=mtime")
      .Flag('c', kNoName, &Args::order, Order::kChanged, "as --sort=ctime")
      .Flag('U', kNoName, &Args::order, Order::kNone, "do not sort")
      .Flag('r', kNoName, &Args::reverse, "reverse the order")
      .Flag(kNoLetter, "dirsfirst", &Args::first, First::kDirectories, "put directories first")
      .Flag(kNoLetter, "filesfirst", &Args::first, First::kFiles, "put files first");
}

void DeclareLooks(Spec<Args>& spec) {
  spec.Flag('f', kNoName, &Args::full_paths, "show whole paths")
      .Flag('F', kNoName, &Args::classify, "mark types as ls -F does")
      .Flag('q', kNoName, &Args::names, Names::kQuestionMarks, "show control characters as ?")
      .Flag('N', kNoName, &Args::names, Names::kRaw, "show them as they are")
      .Flag('Q', kNoName, &Args::quote, "put names in double quotes")
      .Flag('p', kNoName, &Args::mode, "add the mode")
      .Flag('u', kNoName, &Args::user, "add the owner")
      .Flag('g', kNoName, &Args::group, "add the group")
      .Flag('s', kNoName, &Args::size, "add the size")
      .Flag('h', kNoName, ShowSizes<1024>, "add the size, as 4.0K or 12M")
      .Flag(kNoLetter, "si", ShowSizes<1000>, "as -h, in powers of 1000")
      .Flag(
          kNoLetter, "du", [](Args& args) { args.size = args.sum_sizes = true; },
          "a directory's size includes what is listed in it")
      .Flag('D', kNoName, &Args::time, "add the time of modification")
      .Value(kNoLetter, "timefmt", "FORMAT", SetTimeFormat, "as -D, in this format")
      .Flag(kNoLetter, "inodes", &Args::inodes, "add the inode number")
      .Flag('i', kNoName, &Args::no_indent, "draw no lines")
      .Value(
          kNoLetter, "charset", "NAME",
          [](Args& args, Text name) {
            args.ascii = ToLower(name) != "utf-8" && ToLower(name) != "utf8";
          },
          "draw lines in utf-8, or else in ASCII")
      .Flag('C', kNoName, &Args::color, "colour names by LS_COLORS")
      .Implied('n', kNoName, "no colours (the default)")
      .Flag('J', kNoName, &Args::json, "print JSON")
      .Flag(kNoLetter, "noreport", &Args::no_report, "omit the count at the end")
      .Value('o', kNoName, "FILE", &Args::output, "write to FILE")
      .As(Role::kWrite);
}

}  // namespace

Command Tree() {
  Spec<Args> spec("tree", "[OPTION]... [DIRECTORY]...",
                  "Draw what each DIRECTORY holds as a tree.");
  spec.TakesNoAbbreviations();
  DeclareSelection(spec);
  DeclareLooks(spec);
  return spec.Operands(&Args::roots, Role::kText)
      .Inspect([](const Args& args, Usage& usage) { usage.reads = RootsOf(args); })
      .Runs(Run);
}

}  // namespace shunt::commands
