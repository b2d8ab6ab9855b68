#include "base/text/path.h"
#include "commands/files/dialogue.h"
#include "commands/files/mode_change.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::optional<std::string> mode;
  bool parents = false;
  bool verbose = false;
  std::vector<std::string> directories;
};

class Maker {
 public:
  Maker(Context& ctx, const Args& args) : ctx_(ctx), args_(args) {
    if (!args.mode) return;
    const std::optional<ModeChange> change = ModeChange::Parse(*args.mode);
    if (!change) Die("invalid mode {}", QuoteValue(*args.mode));
    mode_ = change->Apply(0777, /*is_directory=*/true, ctx.process.umask);
    // With a special bit, others may write only if the mode says so.
    if (*mode_ > 0777) mode_ = change->Apply(0755, /*is_directory=*/true, ctx.process.umask);
  }

  bool Make(std::string_view path) {
    if (args_.parents) {
      if (ctx_.files.HasDirectory(path)) return true;
      if (!MakeParents(path)) return false;
    }
    Expected<void> made = MakeOne(path, mode_.value_or(0777), mode_ ? 0 : ctx_.process.umask);
    if (made && mode_ && (*mode_ & kSetIdBits) != 0) {
      made = ctx_.files.SetAttributes(path, {.mode = mode_});
    }
    return made || (args_.parents && IsThereAlready(path, made)) || Failed(path, made.error());
  }

 private:
  bool MakeParents(std::string_view path) {
    std::string_view rest = path;
    TakeComponent(rest);
    for (; rest.find_first_not_of('/') != std::string_view::npos; TakeComponent(rest)) {
      const std::string_view parent = path.substr(0, path.size() - rest.size());
      const Expected<FileInfo> info = ctx_.files.Stat(parent);
      if (info && !info->is_directory()) return Failed(parent, {.code = ENOTDIR});
      if (info) continue;
      // Whatever the umask, the next level must be possible.
      const Expected<void> made = MakeOne(parent, 0777, ctx_.process.umask & ~0300U);
      if (!made && !IsThereAlready(parent, made)) return Failed(parent, made.error());
    }
    return true;
  }

  Expected<void> MakeOne(std::string_view path, std::uint32_t mode, std::uint32_t umask) {
    Caller caller = ctx_.files.caller();
    caller.umask = umask;
    SHUNT_TRY(Files(ctx_.files.file_system(), caller).MakeDirectory(path, mode));
    if (args_.verbose) ctx_.out.Print("mkdir: created directory {}\n", QuoteName(path));
    return {};
  }

  // Another task may have made it meanwhile.
  bool IsThereAlready(std::string_view path, const Expected<void>& made) const {
    return made.error().code == EEXIST && ctx_.files.IsDirectory(path);
  }

  bool Failed(std::string_view path, const Error& error) {
    ctx_.Warn("cannot create directory {}: {}", QuoteValue(path), error.Message());
    return false;
  }

  Context& ctx_;
  const Args& args_;
  std::optional<std::uint32_t> mode_;
};

int Run(Context& ctx, const Args& args) {
  ctx.out.SetOnFailure(Output::OnFailure::kThrowAtFinish);
  Maker maker(ctx, args);
  return ForEachOperand(args.directories, [&](std::string_view path) { return maker.Make(path); });
}

}  // namespace

Command Mkdir() {
  return Spec<Args>("mkdir", "[OPTION]... DIRECTORY...", "Create directories.")
      .Value('m', "mode", "MODE", &Args::mode, "give them this mode, as for chmod")
      .Flag('p', "parents", &Args::parents, "also create missing parents; accept what exists")
      .Flag('v', "verbose", &Args::verbose, "name each directory that is created")
      .Operands(&Args::directories, Role::kWrite)
      .Runs(Run);
}

}  // namespace shunt::commands
