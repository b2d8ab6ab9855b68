#include "commands/files/dialogue.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::vector<std::string> paths;
};

int Run(Context& ctx, const Args& args) {
  if (args.paths.empty()) return 0;
  return ForEachOperand(args.paths, [&](std::string_view path) {
    const Expected<StreamPtr> file =
        ctx.files.Open(path, {.read = true, .pipes = OpenMode::Pipes::kRefuse});
    return file ? Check(ctx, (*file)->Sync(), "error syncing", path)
                : Complain(ctx, "error opening", path, file.error());
  });
}

}  // namespace

Command Sync() {
  return Spec<Args>("sync", "[OPTION] [FILE]...", "Wait until each FILE is on its disk.")
      .Implied('d', "data", "its data, as always")
      .Implied('f', "file-system", "the same: only FILE is concerned")
      .Operands(&Args::paths, Role::kRead)
      .Details(
          "Every write has reached its mount when its command ends. Without a FILE, the host's own "
          "caches are left alone.")
      .Runs(Run);
}

}  // namespace shunt::commands
