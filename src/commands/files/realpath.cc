#include "base/text/path.h"
#include "commands/files/canonical.h"
#include "commands/files/dialogue.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

enum class Links { kPhysical, kLogical, kKeep };

struct Args {
  MustExist must_exist = MustExist::kAllButLast;
  Links links = Links::kPhysical;
  std::optional<std::string> relative_to;
  std::optional<std::string> relative_base;
  bool quiet = false;
  char line_end = '\n';
  std::vector<std::string> paths;
};

Expected<std::string> Resolve(const Files& files, const Args& args, std::string_view path) {
  if (args.links == Links::kPhysical) return Canonicalize(files, path, args.must_exist);
  Expected<std::string> plain = Canonicalize(files, path, args.must_exist, Follow::kNo);
  if (!plain || args.links == Links::kKeep) return plain;
  return Canonicalize(files, *plain, args.must_exist);
}

std::string ResolveDirectory(const Files& files, const Args& args, std::string_view path) {
  Expected<std::string> real = Resolve(files, args, path);
  if (real && args.must_exist == MustExist::kAll && !files.IsDirectory(*real)) real = Fail(ENOTDIR);
  if (!real) Die("{}: {}", QuoteIfNeeded(path), real.error().Message());
  return *real;
}

int Run(Context& ctx, const Args& args) {
  const std::optional<std::string>& origin =
      args.relative_to ? args.relative_to : args.relative_base;
  const std::string from = origin ? ResolveDirectory(ctx.files, args, *origin) : "";
  const std::string base =
      args.relative_base ? ResolveDirectory(ctx.files, args, *args.relative_base) : "/";
  return ForEachOperand(args.paths, [&](std::string_view path) {
    const Expected<std::string> real = Resolve(ctx.files, args, path);
    if (!real) return !args.quiet && ComplainOfPath(ctx, path, real.error());
    const bool relative = origin && IsWithin(from, base) && IsWithin(*real, base);
    ctx.out.WriteLine(relative ? RelativePath(*real, from) : *real, args.line_end);
    return true;
  });
}

}  // namespace

Command Realpath() {
  return Spec<Args>("realpath", "[OPTION]... FILE...",
                    "Print each absolute path without links. The last component may be missing.")
      .Flag('e', "canonicalize-existing", &Args::must_exist, MustExist::kAll, "none may be missing")
      .Flag('m', "canonicalize-missing", &Args::must_exist, MustExist::kNone, "any may be missing")
      .Flag('L', "logical", &Args::links, Links::kLogical, "resolve .. before links")
      .Flag('P', "physical", &Args::links, Links::kPhysical, "resolve links first (the default)")
      .Flag('s', "strip", &Args::links, Links::kKeep, "do not resolve links")
      .Also("no-symlinks")
      .Flag('q', "quiet", &Args::quiet, "omit error messages")
      .Value(kNoLetter, "relative-to", "DIR", &Args::relative_to, "print the way from DIR")
      .As(Role::kRead)
      .Value(kNoLetter, "relative-base", "DIR", &Args::relative_base,
             "print only paths below DIR as relative ones")
      .As(Role::kRead)
      .Flag('z', "zero", &Args::line_end, '\0', "end each line with a NUL byte")
      .Operands(&Args::paths, Role::kRead)
      .Runs(Run);
}

}  // namespace shunt::commands
