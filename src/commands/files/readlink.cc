#include "commands/files/canonical.h"
#include "commands/files/dialogue.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::optional<MustExist> must_exist;
  bool no_newline = false;
  bool verbose = false;
  char line_end = '\n';
  std::vector<std::string> paths;
};

template <MustExist Needed>
void Resolve(Args& args) {
  args.must_exist = Needed;
}

int Run(Context& ctx, const Args& args) {
  const bool ends_line = !args.no_newline || args.paths.size() > 1;
  if (args.no_newline && ends_line) ctx.Warn("ignoring --no-newline with multiple arguments");
  return ForEachOperand(args.paths, [&](std::string_view path) {
    const Expected<std::string> text = args.must_exist
                                           ? Canonicalize(ctx.files, path, *args.must_exist)
                                           : ctx.files.ReadLink(path);
    if (!text) return args.verbose && ComplainOfPath(ctx, path, text.error());
    ctx.out.Write(*text);
    if (ends_line) ctx.out.Put(args.line_end);
    return true;
  });
}

}  // namespace

Command Readlink() {
  return Spec<Args>("readlink", "[OPTION]... FILE...", "Print the text of each symbolic link.")
      .Flag('f', "canonicalize", Resolve<MustExist::kAllButLast>,
            "print the absolute path without links; the last component may be missing")
      .Flag('e', "canonicalize-existing", Resolve<MustExist::kAll>, "as -f, but none may be")
      .Flag('m', "canonicalize-missing", Resolve<MustExist::kNone>, "as -f, but any may be")
      .Flag('n', "no-newline", &Args::no_newline, "do not end the line")
      .Flag('q', "quiet", &Args::verbose, false, "omit error messages (the default)")
      .Also('s')
      .Also("silent")
      .Flag('v', "verbose", &Args::verbose, "print error messages")
      .Flag('z', "zero", &Args::line_end, '\0', "end each line with a NUL byte")
      .Operands(&Args::paths, Role::kRead)
      .Runs(Run);
}

}  // namespace shunt::commands
