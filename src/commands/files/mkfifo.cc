#include "commands/files/dialogue.h"
#include "commands/files/mode_change.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::optional<std::string> mode;
  std::vector<std::string> paths;
};

int Run(Context& ctx, const Args& args) {
  Caller caller = ctx.files.caller();
  std::uint32_t mode = 0666;
  if (args.mode) {
    const std::optional<ModeChange> change = ModeChange::Parse(*args.mode);
    if (!change) Die("invalid mode");
    mode = change->Apply(mode, /*is_directory=*/false, std::exchange(caller.umask, 0));
    if (mode > 0777) Die("mode must specify only file permission bits");
  }
  const Files files(ctx.files.file_system(), caller);
  return ForEachOperand(args.paths, [&](std::string_view path) {
    return Check(ctx, files.MakePipe(path, mode), "cannot create fifo", path);
  });
}

}  // namespace

Command Mkfifo() {
  return Spec<Args>("mkfifo", "[OPTION]... NAME...", "Create named pipes.")
      .Value('m', "mode", "MODE", &Args::mode, "give them this mode, as for chmod")
      .Operands(&Args::paths, Role::kWrite)
      .Details(
          "They can lie on a RAM or an overlay mount. Real programs in the sandbox can use them "
          "too.")
      .Runs(Run);
}

}  // namespace shunt::commands
