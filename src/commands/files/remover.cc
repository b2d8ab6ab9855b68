#include "commands/files/remover.h"

#include "base/text/path.h"
#include "commands/files/describe.h"
#include "commands/files/dialogue.h"
#include "vfs/walk.h"

namespace shunt::commands {
namespace {

class Remover {
 public:
  Remover(Context& ctx, std::string_view path, const RemoveOptions& options)
      : ctx_(ctx), options_(options), walk_(ctx.files, path) {}

  bool Run() {
    using enum Walker::Event;
    while (walk_.Next()) {
      switch (walk_.event()) {
        case kFile: RemoveFile(); break;
        case kEnter: Enter(); break;
        case kLeave:
        case kUnreadable: Leave(); break;
        case kError:
        case kLoop: Failed(walk_.error()); break;
      }
    }
    return succeeded_;
  }

 private:
  void RemoveFile() {
    if (Agrees("remove")) Finish(ctx_.files.RemoveFile(walk_.path()), "removed");
  }

  void Enter() {
    if (!MayEnter()) {
      succeeded_ = false;
    } else if (!options_.ask || IsEmpty().value_or(true) || Agrees("descend into")) {
      return;
    }
    walk_.Prune();
    kept_levels_ = walk_.depth() + 1;
  }

  bool MayEnter() {
    if (!options_.recursive && !(options_.empty_directories && IsEmpty().value_or(true))) {
      return Complain(ctx_, "cannot remove", walk_.path(),
                      {.code = options_.empty_directories ? ENOTEMPTY : EISDIR});
    }
    if (walk_.depth() == 0) return MayEnterOperand();
    return !options_.one_file_system || IsOnDevice(device_);
  }

  bool MayEnterOperand() {
    if (walk_.name() == "." || walk_.name() == "..") {
      ctx_.Warn("refusing to remove '.' or '..' directory: skipping {}", QuoteName(walk_.path()));
      return false;
    }
    device_ = walk_.Info()->device;
    if (options_.preserve_root && RefuseRoot(ctx_, walk_.path(), *walk_.Info())) return false;
    if (!options_.preserve_mounts) return true;
    const Expected<FileInfo> parent = ctx_.files.Stat(JoinPath(walk_.path(), ".."));
    if (parent && IsOnDevice(parent->device)) return true;
    ctx_.Warn("and --preserve-root=all is in effect");
    return false;
  }

  bool IsOnDevice(std::uint64_t device) {
    if (!walk_.Info() || walk_.Info()->device == device) return true;
    ctx_.Warn("skipping {}, since it's on a different device", QuoteName(walk_.path()));
    return false;
  }

  void Leave() {
    if (kept_levels_ > walk_.depth()) {
      kept_levels_ = walk_.depth();
      return;
    }
    if (!Agrees("remove")) return;
    Expected<void> removed = ctx_.files.RemoveDirectory(walk_.path());
    // That it could not be listed explains more than that it is not empty.
    if (!removed && walk_.event() == Walker::Event::kUnreadable) {
      removed = std::unexpected(walk_.error());
    }
    Finish(removed, "removed directory");
  }

  Expected<bool> IsEmpty() const { return SHUNT_TRY(ctx_.files.List(walk_.path())).empty(); }

  bool Agrees(std::string_view action) {
    if (!options_.ask || !walk_.Info()) return true;
    const FileInfo& info = *walk_.Info();
    return Confirm(
        ctx_, fmt::format("{} {}{} {}", action, (info.mode & 0200) == 0 ? "write-protected " : "",
                          TypeName(info), QuoteName(walk_.path())));
  }

  void Finish(const Expected<void>& removed, std::string_view report) {
    if (!removed) return Failed(removed.error());
    if (options_.verbose) ctx_.out.Print("{} {}\n", report, QuoteName(walk_.path()));
  }

  void Failed(const Error& error) {
    if (options_.ignore_missing && (error.code == ENOENT || error.code == ENOTDIR)) return;
    succeeded_ = Complain(ctx_, "cannot remove", walk_.path(), error);
    kept_levels_ = walk_.depth();
  }

  Context& ctx_;
  const RemoveOptions& options_;
  Walker walk_;
  std::uint64_t device_ = 0;
  std::size_t kept_levels_ = 0;  // The directories, from the top, that hold something that stays.
  bool succeeded_ = true;
};

}  // namespace

bool RemovePath(Context& ctx, std::string_view path, const RemoveOptions& options) {
  return Remover(ctx, path, options).Run();
}

}  // namespace shunt::commands
