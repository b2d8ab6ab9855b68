#include "base/text/path.h"
#include "base/text/text.h"
#include "commands/files/copier.h"
#include "commands/files/dialogue.h"
#include "commands/files/mode_change.h"
#include "toolkit/quote.h"

namespace shunt::commands {
namespace {

struct Args : CopyArgs {
  bool makes_directories = false;
  bool makes_parents = false;
  bool compares = false;
  std::string mode = "755";
};

void RequireOwnUser(Args& /*args*/, std::string_view name) {
  if (name != kUserName && ParseInteger(name) != kUserId)
    Die("cannot change ownership to {}: Operation not permitted", QuoteValue(name));
}

class Installer {
 public:
  Installer(Context& ctx, const Args& args) : ctx_(ctx), args_(args), copying_(args) {
    const std::optional<ModeChange> change = ModeChange::Parse(args.mode);
    if (!change) Die("invalid mode {}", QuoteValue(args.mode));
    mode_ = change->Apply(0, args.makes_directories, /*umask=*/0);
    copying_.remove_destination = true;
    copying_.follow = FollowLinks::kAlways;
  }

  bool InstallDirectory(std::string_view path) { return MakeDirectories(path) && SetMode(path); }

  bool InstallFile(const std::string& source, const std::string& target) {
    if (ctx_.files.IsDirectory(source)) {
      ctx_.Warn("omitting directory {}", QuoteName(source));
      return false;
    }
    if (args_.compares && IsInstalled(source, target)) return true;
    return Copier(ctx_, copying_).CopyOperand(source, target) && SetMode(target);
  }

  bool MakeDirectories(std::string_view path) {
    Caller caller = ctx_.files.caller();
    caller.umask = 0;
    for (std::string_view rest = path; !TakeComponent(rest).empty();) {
      const std::string_view directory =
          WithoutTrailingSlashes(path.substr(0, path.size() - rest.size()));
      if (ctx_.files.IsDirectory(directory)) continue;
      if (!Check(ctx_, Files(ctx_.files.file_system(), caller).MakeDirectory(directory, 0755),
                 "cannot create directory", directory))
        return false;
      if (args_.verbose) ctx_.out.Print("install: creating directory {}\n", QuoteName(directory));
    }
    return true;
  }

 private:
  bool SetMode(std::string_view path) {
    const Expected<FileInfo> info = ctx_.files.Stat(path);
    return (info && info->lacks_modes) ||
           Check(ctx_, ctx_.files.SetAttributes(path, {.mode = mode_}),
                 "cannot change permissions of", path);
  }

  bool IsInstalled(const std::string& source, const std::string& target) const {
    const Expected<FileInfo> info = ctx_.files.Stat(target, Follow::kNo);
    if (!info || !info->is_regular() || info->mode != mode_) return false;
    const Expected<std::string> old = ctx_.files.ReadFile(target);
    const Expected<std::string> fresh = ctx_.files.ReadFile(source);
    return old && fresh && *old == *fresh;
  }

  Context& ctx_;
  const Args& args_;
  CopyArgs copying_;
  std::uint32_t mode_ = 0;
};

int Run(Context& ctx, const Args& args) {
  ctx.out.SetOnFailure(Output::OnFailure::kThrowAtFinish);
  Installer installer(ctx, args);
  if (args.makes_directories)
    return ForEachOperand(args.operands,
                          [&](std::string_view path) { return installer.InstallDirectory(path); });
  if (args.makes_parents && (args.directory || args.operands.size() == 2) &&
      !installer.MakeDirectories(args.directory ? std::string_view(*args.directory)
                                                : DirName(args.operands.back())))
    return 1;
  const Destination destination = FindDestination(ctx, args);
  return ForEachOperand(args.sources(), [&](const std::string& source) {
    return installer.InstallFile(source, destination.For(source));
  });
}

void Inspect(const Args& args, Usage& usage) {
  if (!args.makes_directories) return InspectTargets(args, usage);
  usage.writes = args.operands;
}

}  // namespace

Command Install() {
  return SpecWithTargets<Args>("install", "[OPTION]... SOURCE... DEST",
                               "Copy files, and set their mode.")
      .Value('m', "mode", "MODE", &Args::mode, "give them this mode, in place of 755")
      .Flag('d', "directory", &Args::makes_directories, "create each operand as a directory")
      .Flag('D', kNoName, &Args::makes_parents, "first create the directories that lead to DEST")
      .Flag<bool>('p', "preserve-timestamps", &Args::preserve_times, true, "keep the times")
      .Flag('C', "compare", &Args::compares, "leave a file that is as it would become")
      .Value('o', "owner", "USER", RequireOwnUser, "the owner, who can only be agent")
      .Value('g', "group", "GROUP", RequireOwnUser, "the group, likewise")
      .Implied('c', kNoName, "has no effect, as in GNU's")
      .Inspect(Inspect)
      .Runs(Run);
}

}  // namespace shunt::commands
