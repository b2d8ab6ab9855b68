#include "toolkit/spec.h"

#include "base/text/path.h"
#include "base/text/text.h"
#include "commands/diff/patch/args.h"
#include "toolkit/choice.h"

namespace shunt::commands {
namespace {

using patch::Args;
using patch::Format;
using Text = std::string_view;

std::size_t ParseAmount(Text text, Text what) {
  const std::optional<int> amount = ParseInteger<int>(text);
  if (!amount) patch::Fatal("{} {} is not a number", what, text);
  if (*amount < 0) patch::Fatal("{} {} is negative", what, text);
  return static_cast<std::size_t>(*amount);
}

void SetRejectFormat(Args& args, Text word) {
  args.reject_format = Choose<Format>(
      "--reject-format", word, {{"context", Format::kContext}, {"unified", Format::kUnified}});
}

void SetReadOnly(Args& args, Text word) {
  using enum Args::ReadOnly;
  args.read_only = Choose<Args::ReadOnly>("--read-only", word,
                                          {{"ignore", kIgnore}, {"warn", kWarn}, {"fail", kFail}});
}

void Inspect(const Args& args, Usage& usage) {
  const auto add = [&](std::vector<std::string>& paths, const std::optional<std::string>& path) {
    if (!path || path == "-") return;
    paths.push_back(args.directory.empty() ? *path : JoinPath(args.directory, *path));
  };
  add(usage.reads, args.operands.size() > 1 ? args.operands[1] : args.input);
  if (!args.operands.empty()) {
    add(args.output || args.dry_run ? usage.reads : usage.writes, args.operands[0]);
  }
  if (args.dry_run) return;
  add(usage.writes, args.output);
  add(usage.writes, args.reject_file);
}

}  // namespace

Command Patch() {
  return Spec<Args>("patch", "[OPTION]... [FILE [PATCH]]", "Apply a diff to files.")
      .Value(
          'p', "strip", "NUM", [](Args& a, Text n) { a.strip = ParseAmount(n, "strip count"); },
          "drop NUM leading components from the names in the patch")
      .Value(
          'F', "fuzz", "NUM", [](Args& a, Text n) { a.fuzz = ParseAmount(n, "fuzz factor"); },
          "let NUM lines at each end of a hunk's context differ (2)")
      .Flag('l', "ignore-whitespace", &Args::loose_blanks, "let any run of blanks match any other")
      .Flag('u', "unified", &Args::format, Format::kUnified, "read only unified diffs")
      .Flag('c', "context", &Args::format, Format::kContext, "read only context diffs")
      .Flag('n', "normal", &Args::format, Format::kNormal, "read only normal diffs")
      .Flag('N', "forward", &Args::forward, "skip a patch that seems to be applied already")
      .Flag('R', "reverse", &Args::reverse, "undo the patch")
      .Flag('t', "batch", &Args::batch, "undo a patch that seems to be applied already")
      .Flag('f', "force", &Args::force, "never take a patch as applied already")
      .Value('i', "input", "PATCH", &Args::input, "read the patch from this file, not stdin")
      .Value('o', "output", "FILE", &Args::output, "write the results here; - is stdout")
      .Value('r', "reject-file", "FILE", &Args::reject_file,
             "save failed hunks here, not in NAME.rej; - drops them")
      .Value(kNoLetter, "reject-format", "FORMAT", SetRejectFormat, "context or unified")
      .Value(
          'd', "directory", "DIR",
          [](Args& a, Text dir) {
            a.directory = a.directory.empty() ? std::string(dir) : JoinPath(a.directory, dir);
          },
          "work in DIR")
      .Flag('E', "remove-empty-files", &Args::removes_empty, "remove a file that ends up empty")
      .Flag('b', "backup", &Args::backs_up, "keep each original as NAME.orig")
      .Flag(kNoLetter, "backup-if-mismatch", &Args::backs_up_mismatch,
            "-b where a hunk does not fit exactly (the default)")
      .Flag(kNoLetter, "no-backup-if-mismatch", &Args::backs_up_mismatch, false,
            "make backups only with -b")
      .Value('V', "version-control", "HOW", &Args::backup_control, "simple, numbered or existing")
      .Value('B', "prefix", "TEXT", &Args::backup_prefix, "put TEXT before a backup's path")
      .Value('Y', "basename-prefix", "TEXT", &Args::backup_name_prefix,
             "put TEXT before a backup's name")
      .Value('z', "suffix", "TEXT", &Args::backup_suffix, "put TEXT after a backup's name")
      .Flag(kNoLetter, "dry-run", &Args::dry_run, "say what would happen, and change nothing")
      .Flag('s', "quiet", &Args::verbosity, Args::Verbosity::kSilent, "print only problems")
      .Also("silent")
      .Flag(kNoLetter, "verbose", &Args::verbosity, Args::Verbosity::kVerbose, "report every hunk")
      .Flag(kNoLetter, "binary", &Args::binary, "keep the carriage returns of a CRLF patch")
      .Value(kNoLetter, "read-only", "HOW", SetReadOnly, "for such files: ignore, warn or fail")
      .Value(
          kNoLetter, "quoting-style", "WORD",
          [](Args& a, Text word) { a.quoting = ParseQuotingStyle(word); }, "how to show names")
      .Details(
          "It reads unified, context and normal diffs, with git's headers for new, deleted,\n"
          "renamed and copied files and for modes. A name in the patch cannot lead outside the\n"
          "directory. Each question gets its default answer, as without a terminal.\n"
          "The status is 0 if every hunk applied, 1 if some did not, and 2 after an error.")
      .Operands(&Args::operands, Role::kText)
      .Inspect(Inspect)
      .FailsWith(2)
      .Runs(patch::Run);
}

}  // namespace shunt::commands
