#include "base/text/path.h"
#include "commands/files/dialogue.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  bool ignore_non_empty = false;
  bool parents = false;
  bool verbose = false;
  std::vector<std::string> directories;
};

bool HoldsFiles(const Files& files, std::string_view path, const Error& error) {
  if (error.code == ENOTEMPTY) return true;
  if (error.code != EACCES && error.code != EROFS && error.code != EBUSY) return false;
  const Expected<std::vector<DirEntry>> entries = files.List(path);
  return entries && !entries->empty();
}

bool Remove(Context& ctx, const Args& args, std::string_view path) {
  for (std::string_view complaint = "failed to remove";; complaint = "failed to remove directory") {
    if (args.verbose) ctx.out.Print("rmdir: removing directory, {}\n", QuoteName(path));
    if (Expected<void> removed = ctx.files.RemoveDirectory(path); !removed) {
      Error& error = removed.error();
      if (args.ignore_non_empty && HoldsFiles(ctx.files, path, error)) return true;
      if (error.code == ENOTDIR && path.ends_with('/') && ctx.files.IsDirectory(path)) {
        error.message = "Symbolic link not followed";
      }
      return Complain(ctx, complaint, path, error);
    }
    if (!args.parents || !WithoutTrailingSlashes(path).contains('/')) return true;
    path = DirName(path);
  }
}

int Run(Context& ctx, const Args& args) {
  ctx.out.SetOnFailure(Output::OnFailure::kThrowAtFinish);
  return ForEachOperand(args.directories,
                        [&](std::string_view path) { return Remove(ctx, args, path); });
}

}  // namespace

Command Rmdir() {
  return Spec<Args>("rmdir", "[OPTION]... DIRECTORY...", "Remove empty directories.")
      .Flag(kNoLetter, "ignore-fail-on-non-empty", &Args::ignore_non_empty,
            "pass over a directory that holds files")
      .Flag('p', "parents", &Args::parents, "then remove each parent that DIRECTORY names")
      .Flag('v', "verbose", &Args::verbose, "name each directory first")
      .Operands(&Args::directories, Role::kWrite)
      .Runs(Run);
}

}  // namespace shunt::commands
