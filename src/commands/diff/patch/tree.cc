#include "commands/diff/patch/tree.h"

#include "base/random_id.h"
#include "base/scope_exit.h"
#include "base/tasks/cleanup.h"
#include "base/text/path.h"
#include "commands/files/targets.h"

namespace shunt::commands::patch {

Tree::Tree(const Context& ctx, const Args& args) : args_(args), env_(ctx.env), files_(ctx.files) {
  Expected<std::string> real = files_.RealPath(args.directory.empty() ? "." : args.directory);
  if (real && !files_.IsDirectory(*real)) real = Fail(ENOTDIR);
  if (!real) {
    Fatal("Can't change to directory {} : {}", Quote(args.directory), real.error().Message());
  }
  directory_ = *std::move(real);
  Caller caller = files_.caller();
  caller.cwd = directory_;
  files_ = Files(files_.file_system(), caller);
}

std::optional<FileInfo> Tree::Find(std::string_view path) const {
  const Expected<FileInfo> info = files_.Stat(path, Follow::kNo);
  return info ? std::optional(*info) : std::nullopt;
}

bool Tree::Contains(std::string_view path) const {
  while (true) {
    CheckBudget();
    const std::string_view parent = DirName(path);
    if (const Expected<std::string> real = files_.RealPath(parent)) {
      return IsWithin(*real, directory_);
    }
    if (parent == path || Find(parent)) return false;
    path = parent;
  }
}

Contents Tree::Read(std::string_view path) const {
  const Expected<FileInfo> info = files_.Stat(path, Follow::kNo);
  if (!info && (info.error().code == ENOENT || info.error().code == ENOTDIR)) return {};
  const bool is_link = info && info->is_symlink();
  Expected<std::string> bytes = is_link ? files_.ReadLink(path) : files_.ReadFile(path);
  if (!info) bytes = std::unexpected(info.error());
  if (!bytes) Fatal("Can't open file {} : {}", Quote(path), bytes.error().Message());
  return {*std::move(bytes), info->mode, is_link};
}

void Tree::Write(const std::string& path, const Contents& contents) const {
  if (args_.dry_run) return;
  std::string draft = JoinPath(DirName(path), "patch" + RandomHex(6));
  const ScopeExit discard([&] {
    if (!draft.empty()) RunCleanup([&] { std::ignore = files_.RemoveFile(draft); });
  });
  Expected<void> done;
  if (!files_.IsDirectory(DirName(path))) done = files_.MakeDirectories(DirName(path));
  if (done && contents.is_link) {
    done = files_.Symlink(contents.bytes, draft);
  } else if (done) {
    OpenMode mode = kOpenNew;
    if (contents.mode) mode.permissions = 0600;
    done = files_.WriteFile(draft, contents.bytes, mode);
    if (done && contents.mode) done = files_.SetAttributes(draft, {.mode = contents.mode});
  }
  if (done) done = files_.Rename(draft, path);
  if (!done) Fatal("Can't create file {} : {}", Quote(path), done.error().Message());
  draft.clear();
}

void Tree::Remove(std::string_view path) const {
  if (args_.dry_run) return;
  if (const Expected<void> done = files_.RemoveFile(path); !done && done.error().code != ENOENT) {
    Fatal("Can't remove file {} : {}", Quote(path), done.error().Message());
  }
  path = DirName(path);
  while (path != "." && files_.RemoveDirectory(path)) path = DirName(path);
}

std::string Tree::BackupName(std::string_view path) const {
  if (args_.backup_prefix || args_.backup_name_prefix || args_.backup_suffix) {
    const std::size_t name = path.rfind('/') + 1;
    return fmt::format("{}{}{}{}{}", args_.backup_prefix.value_or(""), path.substr(0, name),
                       args_.backup_name_prefix.value_or(""), path.substr(name),
                       args_.backup_suffix.value_or(""));
  }
  TargetArgs naming;
  naming.backup = true;
  naming.backup_control = args_.backup_control;
  naming.backup_suffix = env_.Get("SIMPLE_BACKUP_SUFFIX").value_or(".orig");
  const Backups backups(naming, env_);
  return backups.enabled() ? backups.NameFor(files_, path) : std::string();
}

void Tree::BackUp(const std::string& path, const Contents& original) {
  if (!backed_up_.insert(path).second) return;
  if (const std::string name = BackupName(path); !name.empty()) Write(name, original);
}

void Tree::SaveRejects(const std::string& path, std::string_view rejects) {
  const bool is_first = reject_files_.insert(path).second;
  // A name that comes from the patch may be a link to anywhere, so it is replaced, not opened.
  if (is_first && !args_.reject_file) return Write(path, {std::string(rejects), {}});
  const Expected<void> done = files_.WriteFile(path, rejects, is_first ? kOpenWrite : kOpenAppend);
  if (!done) Fatal("Can't create file {} : {}", Quote(path), done.error().Message());
}

}  // namespace shunt::commands::patch
