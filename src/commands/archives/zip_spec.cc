#include <array>

#include "base/text/path.h"
#include "commands/archives/zip.h"
#include "commands/archives/zip_names.h"
#include "toolkit/numbers.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Args = ZipArgs;
using Action = Args::Action;

constexpr int kBadOptions = 16;

void AddOperand(Args& args, std::string_view word) {
  if (!args.archive.empty()) return args.names.push_back(std::string(word));
  args.archive = word;
  if (word != "-" && !BaseName(word).contains('.')) args.archive += ".zip";
}

void SetLevel(Args& args, std::string_view text) {
  args.level = static_cast<int>(ParseCountOrDie(text, "invalid level", kNoSuffixes, {0, 9}));
}

void Inspect(const Args& args, Usage& usage) {
  if (!args.archive.empty() && args.archive != "-") usage.writes.push_back(args.archive);
  if (args.action == Action::kDelete) return;
  for (const std::string& name : args.names) {
    if (name == "-") continue;
    usage.reads.push_back(name);
    if (args.moves) usage.writes.push_back(name);
  }
}

}  // namespace

Command Zip() {
  static constexpr std::array<std::string_view, 4> kLists{"-i", "-x", "--include", "--exclude"};
  return Spec<Args>("zip", "[OPTION]... ARCHIVE [FILE]... [-x PATTERN...]",
                    "Add files to a zip archive, or delete members.")
      .Flag('d', "delete", &Args::action, Action::kDelete, "delete the members that match")
      .Flag('f', "freshen", &Args::action, Action::kFreshen, "only replace members that are older")
      .Flag('u', "update", &Args::action, Action::kUpdate, "as -f, but also add new ones")
      .Flag('D', "no-dir-entries", &Args::omits_directories, "add no members for directories")
      .Value('i', "include", "PATTERN...", &Args::included, "take only what matches")
      .Value('x', "exclude", "PATTERN...", &Args::excluded, "leave out what matches")
      .Flag('j', "junk-paths", &Args::junk_paths, "name members without their directories")
      .Flag('m', "move", &Args::moves, "remove the files afterwards")
      .Flag('q', "quiet", &Args::quiet, "do not name the members")
      .Flag('r', "recurse-paths", &Args::recursive, "go through directories")
      .Flag('y', "symlinks", &Args::keeps_links, "store symbolic links as such")
      .Flag('@', "names-stdin", &Args::names_on_stdin, "take names from the lines of stdin")
      .Value(kNoLetter, "level", "NUM", SetLevel,
             "store (-0), or compress faster (-1) or better (-9)")
      .AlsoAsDashNumber()
      .Operands(AddOperand, Role::kText)
      .Rewrite([](std::vector<std::string>& words) { SpreadLists(words, kLists); })
      .Inspect(Inspect)
      .FailsWith(kBadOptions)
      .Details("An ARCHIVE of - is stdout, and a FILE of - is stdin.")
      .Runs(RunZip);
}

}  // namespace shunt::commands
