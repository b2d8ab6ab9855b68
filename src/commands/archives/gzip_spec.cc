#include "commands/archives/gzip.h"
#include "toolkit/numbers.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

template <bool kDecompress, bool kToStdout>
struct Args : GzipArgs {
  Args() : GzipArgs{.decompress = kDecompress, .to_stdout = kToStdout} {}
};

void Inspect(const GzipArgs& args, Usage& usage) {
  for (const std::string& path : args.files) {
    if (path == "-") continue;
    usage.reads.push_back(path);
    if (!args.Replaces()) continue;
    if (!args.keep || args.recursive) usage.writes.push_back(path);
    usage.writes.push_back(args.decompress ? args.PlainName(path).value_or(path)
                                           : path + args.suffix);
  }
}

template <typename A>
Command Declare(std::string_view name, std::string_view summary) {
  const auto member = []<typename T>(T GzipArgs::* inherited) -> T A::* { return inherited; };
  return Spec<A>(name, "[OPTION]... [FILE]...", summary)
      .Flag('c', "stdout", member(&A::to_stdout), "write to stdout, and keep the files")
      .Also("to-stdout")
      .Flag('d', "decompress", member(&A::decompress), "decompress")
      .Also("uncompress")
      .Flag('f', "force", member(&A::force),
            "overwrite files, take links, and with -cd copy other data")
      .Flag('k', "keep", member(&A::keep), "keep the input files")
      .Flag(
          'l', "list", [](A& a) { a.list = a.decompress = true; }, "list the sizes")
      .Flag(
          'n', "no-name", [](A& a) { a.keeps_name = false; }, "do not save the name and time")
      .Flag(
          'N', "name", [](A& a) { a.keeps_name = true; }, "restore the saved name and time")
      .Flag('q', "quiet", member(&A::verbosity), -1, "give no warnings")
      .Flag('r', "recursive", member(&A::recursive), "go through directories")
      .Value('S', "suffix", "SUFFIX", member(&A::suffix), "use SUFFIX in place of .gz")
      .Flag(
          't', "test", [](A& a) { a.test = a.decompress = true; }, "check the files")
      .Flag('v', "verbose", member(&A::verbosity), 1, "say how much each file shrank")
      .Flag(kNoLetter, "fast", member(&A::level), 1, "the same as -1")
      .Flag(kNoLetter, "best", member(&A::level), 9, "the same as -9")
      .Value(
          kNoLetter, "level", "NUM",
          [](A& a, std::string_view text) {
            a.level = static_cast<int>(ParseCountOrDie(text, "invalid level", kNoSuffixes, {1, 9}));
          },
          "compress faster (-1) or better (-9); by default -6")
      .AlsoAsDashNumber()
      .Operands(member(&A::files), Role::kText)
      .Inspect([](const A& a, Usage& usage) { Inspect(a, usage); })
      .Details("The status is 1 after an error, and 2 after a warning.")
      .Runs([](Context& ctx, const A& a) { return RunGzip(ctx, a); });
}

}  // namespace

Command Gzip() { return Declare<Args<false, false>>("gzip", "Compress each FILE to FILE.gz."); }
Command Gunzip() { return Declare<Args<true, false>>("gunzip", "Decompress each FILE in place."); }
Command Zcat() { return Declare<Args<true, true>>("zcat", "Decompress each FILE to stdout."); }

}  // namespace shunt::commands
