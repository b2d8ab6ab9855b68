#include "vfs/view.h"

#include <fcntl.h>

#include <algorithm>

#include "base/io/named_pipe.h"
#include "base/text/path.h"
#include "vfs/directory.h"
#include "vfs/file_stream.h"
#include "vfs/resolve.h"

namespace shunt {
namespace {

class DirectoryStream final : public Stream {
 public:
  explicit DirectoryStream(const FileInfo& info) : info_(info) {}

  Chunk Read(std::size_t /*most*/, int /*delimiter*/) override { ThrowReadError({.code = EISDIR}); }
  FileInfo Info() override { return info_; }

 private:
  const FileInfo info_;
};

LastLink LastLinkFor(Follow follow) {
  return follow == Follow::kYes ? LastLink::kFollow : LastLink::kKeepUnlessSlash;
}

Expected<void> CheckExists(const Resolved& file) {
  if (!file.exists) return Fail(ENOENT);
  return {};
}

Expected<void> CheckMountWritable(const Resolved& file) {
  if (file.mount->read_only && !file.backend().serves_devices()) return Fail(EROFS);
  return {};
}

Expected<void> CheckPermission(const Resolved& file, Permission wanted) {
  if (wanted == Permission::kWrite) SHUNT_TRY(CheckMountWritable(file));
  if (!Permits(file.info, wanted)) return Fail(EACCES);
  return {};
}

// For a file that exists.
Expected<void> CheckOpenable(const Resolved& file, OpenMode mode) {
  if (mode.create && mode.exclusive) return Fail(EEXIST);
  const bool writes = mode.write || mode.truncate;
  if (file.info.is_directory()) {
    if (writes || mode.create) return Fail(EISDIR);
  } else if (file.backend().serves_devices()) {
    return {};
  } else if (!file.info.is_regular() && file.info.type != FileType::kPipe) {
    return Fail(ENXIO, "Cannot open the host's pipes, sockets and devices");
  }
  if (writes) SHUNT_TRY(CheckPermission(file, Permission::kWrite));
  if (mode.read) SHUNT_TRY(CheckPermission(file, Permission::kRead));
  return {};
}

Expected<StreamPtr> OpenPipe(const Resolved& file, OpenMode mode) {
  std::shared_ptr<NamedPipe> pipe = SHUNT_TRY(file.backend().FindPipe(file.relative()));
  if (mode.pipes == OpenMode::Pipes::kRefuse) return Fail(ENXIO, "Is a named pipe");
  const int access = !mode.write ? O_RDONLY : mode.read ? O_RDWR : O_WRONLY;
  const auto end = SHUNT_TRY(NamedPipeEnd::Open(std::move(pipe), access, file.info));
  if (mode.pipes == OpenMode::Pipes::kAwait) end->AwaitOtherEnd();
  return end;
}

// For the name of a new link or pipe.
Expected<void> CheckFreeName(const Resolved& file) {
  if (file.exists) return Fail(EEXIST);
  if (file.trailing_slash) return Fail(ENOENT);
  return {};
}

// A mount point's parents become real when something is first stored in them.
Expected<void> MakeImpliedDirectories(const Resolved& file) {
  if (!file.implied) return {};
  const std::string_view path = file.exists ? file.relative() : DirName(file.relative());
  for (std::string_view rest = path; !TakeComponent(rest).empty();) {
    Expected<void> made =
        file.backend().MakeDirectory(path.substr(0, path.size() - rest.size()), 0755);
    if (!made && made.error().code != EEXIST) return made;
  }
  return {};
}

}  // namespace

Expected<Resolved> View::Resolve(const Caller& caller, std::string_view path, LastLink last) const {
  return Resolver(mounts_, SurroundingsOf(caller), gate_, caller, ClientOf(caller))
      .Resolve(path, last);
}

Expected<void> View::Admit(const Caller& caller, FileOp op, const Resolved& file) const {
  // Every program looks for files, such as /etc/ld.so.preload, that a passage lacks.
  if (gate_ == nullptr || !file.mount->is_governed || (file.is_passage() && !Changes(op)))
    return {};
  return gate_->Admit(caller, op, file.path, /*probing=*/false);
}

Expected<Resolved> View::ResolveAdmitted(const Caller& caller, FileOp op, std::string_view path,
                                         LastLink last) const {
  Expected<Resolved> file = Resolve(caller, path, last);
  if (file) SHUNT_TRY(Admit(caller, op, *file));
  return file;
}

Expected<void> View::Report(Expected<void> outcome, FileOp op, const Resolved& file) const {
  if (outcome && gate_ != nullptr && file.mount->is_governed) gate_->Changed(op, file.path);
  return outcome;
}

// For a file that is not a mount point.
Expected<void> View::CheckParentWritable(const Resolved& file) const {
  if (!file.exists) return CheckPermission(file, Permission::kWrite);
  if (!SHUNT_TRY(file.backend().IsParentWritable(file.relative()))) return Fail(EACCES);
  return {};
}

Expected<void> View::PrepareNewEntry(const Resolved& file) const {
  SHUNT_TRY(CheckParentWritable(file));
  return MakeImpliedDirectories(file);
}

// A directory has a link for each subdirectory, which would give away the hidden ones.
FileInfo View::VisibleInfo(const Caller& caller, const Resolved& file) const {
  FileInfo info = file.info;
  if (!info.is_directory() || info.links <= 2 || gate_ == nullptr || !gate_->hides_paths() ||
      !file.is_governed()) {
    return info;
  }
  info.links = 2;
  const Expected<std::vector<DirEntry>> entries =
      file.backend().List(ClientOf(caller), file.relative());
  if (!entries) return info;
  for (const DirEntry& entry : *entries) {
    if (entry.type != FileType::kDirectory) continue;
    if (!gate_->Hides(JoinPath(file.path, entry.name))) ++info.links;
  }
  return info;
}

Expected<FileInfo> View::Stat(const Caller& caller, std::string_view path, Follow follow) {
  const Resolved file =
      SHUNT_TRY(ResolveAdmitted(caller, FileOp::kStat, path, LastLinkFor(follow)));
  SHUNT_TRY(CheckExists(file));
  return VisibleInfo(caller, file);
}

Expected<StreamPtr> View::Open(const Caller& caller, std::string_view path, OpenMode mode) {
  const bool changes = mode.write || mode.create || mode.truncate;
  const bool must_be_new = mode.create && mode.exclusive;
  const bool names_directory = mode.create && path.ends_with('/');
  const Resolved file = SHUNT_TRY(
      Resolve(caller, path, must_be_new || names_directory ? LastLink::kKeep : LastLink::kFollow));
  if (mode.read || !changes) SHUNT_TRY(Admit(caller, FileOp::kRead, file));
  if (changes) SHUNT_TRY(Admit(caller, FileOp::kWrite, file));

  if (mode.create && file.trailing_slash) return Fail(EISDIR);
  if (file.exists) {
    SHUNT_TRY(CheckOpenable(file, mode));
    if (file.info.is_directory())
      return std::make_shared<DirectoryStream>(VisibleInfo(caller, file));
    if (file.info.type == FileType::kPipe && !file.backend().serves_devices())
      return OpenPipe(file, mode);
  } else {
    if (!mode.create) return Fail(ENOENT);
    // As under /proc, a descriptor that is closed cannot be made by naming it.
    if (file.backend().serves_devices() && file.relative().contains('/')) return Fail(ENOENT);
    SHUNT_TRY(PrepareNewEntry(file));
  }
  if (!changes && gate_ != nullptr) {
    if (StreamPtr other = gate_->Substitute(caller, file.path)) return other;
  }
  mode.permissions &= ~caller.umask & 07777;
  const auto may_read = [&](std::string_view other) {
    const std::string beside = JoinPath(file.mount->path, other);
    return gate_ == nullptr || gate_->WouldAdmitRead(caller, beside);
  };
  const std::function<bool(std::string_view)> may_read_ahead = std::cref(may_read);
  Client client = ClientOf(caller);
  client.may_read_ahead = &may_read_ahead;
  Expected<StreamPtr> stream = file.backend().Open(client, file.relative(), mode);
  if (stream && changes) SHUNT_TRY(Report({}, FileOp::kWrite, file));
  return stream;
}

Expected<std::vector<DirEntry>> View::List(const Caller& caller, std::string_view path) {
  const Resolved file = SHUNT_TRY(ResolveAdmitted(caller, FileOp::kList, path, LastLink::kFollow));
  SHUNT_TRY(CheckExists(file));
  if (!file.info.is_directory()) return Fail(ENOTDIR);
  SHUNT_TRY(CheckPermission(file, Permission::kRead));

  if (file.is_passage()) return ListPassage(caller, file);
  std::vector<DirEntry> entries;
  if (!file.implied) entries = SHUNT_TRY(file.backend().List(ClientOf(caller), file.relative()));
  if (!file.is_governed()) return entries;
  AddPinnedEntries(caller, file.path, entries);
  if (gate_ != nullptr && gate_->hides_paths()) {
    std::string child = JoinPath(file.path, "");
    const std::size_t prefix = child.size();
    std::erase_if(entries, [&](const DirEntry& entry) {
      return gate_->Hides(child.replace(prefix, std::string::npos, entry.name));
    });
  }
  return entries;
}

Directory View::OpenDirectory(const Caller& caller, std::string_view path) {
  // What a failure would be refused for is left to the operations in the directory.
  const Expected<Resolved> file =
      Resolver(mounts_, SurroundingsOf(caller), nullptr, caller, ClientOf(caller))
          .Resolve(path.empty() ? "." : path, LastLink::kFollow);
  const bool is_plain = file && file->exists && file->info.is_directory() && !file->implied &&
                        Permits(file->info, Permission::kExecute) && file->mount->is_governed &&
                        mounts_.PinnedChildren(file->path).empty();
  if (!is_plain || (gate_ != nullptr && gate_->hides_paths() &&
                    !Resolve(caller, path.empty() ? "." : path, LastLink::kFollow)))
    return {*this, std::string(path)};
  return {
      *this,
      std::string(path),
      {file->path, gate_, file->backend().OpenDirectory(file->relative()), file->mount->read_only}};
}

// One that the workspace could write to seems empty, as it would be once it is made.
Expected<std::vector<DirEntry>> View::ListPassage(const Caller& caller,
                                                  const Resolved& file) const {
  if (Permits(file.info, Permission::kWrite)) return {};
  return SurroundingsOf(caller)->Below(file.path, 0)->backend->List({}, file.path.substr(1));
}

void View::AddPinnedEntries(const Caller& caller, std::string_view directory,
                            std::vector<DirEntry>& entries) const {
  for (const std::string_view child : mounts_.PinnedChildren(directory)) {
    FileType type = FileType::kDirectory;
    if (const Mount& mount = mounts_.Find(child); mount.path == child) {
      // A mount that is out of order is still listed, and fails when it is used.
      if (const Expected<Reached> root = mount.backend->Lookup(ClientOf(caller), {})) {
        type = root->info.type;
      }
    }
    const std::string name(BaseName(child));
    const auto place = std::ranges::lower_bound(entries, name, {}, &DirEntry::name);
    if (place != entries.end() && place->name == name) {
      *place = {name, type};
    } else {
      entries.insert(place, {name, type});
    }
  }
}

Expected<std::string> View::ReadLink(const Caller& caller, std::string_view path) {
  const Resolved file =
      SHUNT_TRY(ResolveAdmitted(caller, FileOp::kReadLink, path, LastLink::kKeepUnlessSlash));
  SHUNT_TRY(CheckExists(file));
  if (!file.info.is_symlink()) return Fail(EINVAL);
  return file.backend().ReadLink(file.relative());
}

Expected<std::string> View::RealPath(const Caller& caller, std::string_view path) {
  Resolved file = SHUNT_TRY(ResolveAdmitted(caller, FileOp::kStat, path, LastLink::kFollow));
  SHUNT_TRY(CheckExists(file));
  return std::move(file.path);
}

Expected<void> View::Access(const Caller& caller, std::string_view path, Permission wanted) {
  const Resolved file = SHUNT_TRY(Resolve(caller, path, LastLink::kFollow));
  if (gate_ != nullptr && file.is_governed()) {
    FileOp op = wanted == Permission::kWrite ? FileOp::kWrite : FileOp::kRead;
    if (file.exists && file.info.is_directory() && wanted != Permission::kWrite) {
      op = wanted == Permission::kRead ? FileOp::kList : FileOp::kStat;
    }
    SHUNT_TRY(gate_->Admit(caller, op, file.path, /*probing=*/true));
  }
  SHUNT_TRY(CheckExists(file));
  return CheckPermission(file, wanted);
}

std::vector<MountSpace> View::ListMounts() {
  std::vector<MountSpace> listed;
  for (const Mount& mount : mounts_.mounts()) {
    if (!mount.is_governed || mount.backend->serves_devices() || mount.path == "/.bash_history")
      continue;
    if (Resolve({}, mount.path, LastLink::kFollow))
      listed.push_back({mount.path, mount.backend->Measure()});
  }
  std::ranges::sort(listed, {}, &MountSpace::path);
  return listed;
}

Expected<void> View::MakePipe(const Caller& caller, std::string_view path, std::uint32_t mode) {
  const Resolved file = SHUNT_TRY(ResolveAdmitted(caller, FileOp::kWrite, path, LastLink::kKeep));
  SHUNT_TRY(CheckFreeName(file));
  SHUNT_TRY(PrepareNewEntry(file));
  return Report(file.backend().MakePipe(file.relative(), mode & ~caller.umask & 07777),
                FileOp::kWrite, file);
}

Expected<void> View::MakeDirectory(const Caller& caller, std::string_view path,
                                   std::uint32_t mode) {
  constexpr FileOp kOp = FileOp::kMakeDirectory;
  const Resolved file = SHUNT_TRY(ResolveAdmitted(caller, kOp, path, LastLink::kKeep));
  if (file.is_passage()) {
    // The workspace may have an /etc or a /usr/local of its own beside the system's.
    SHUNT_TRY(CheckMountWritable(file));
    SHUNT_TRY(MakeImpliedDirectories(file));
    if (file.exists) return Report({}, kOp, file);
  } else {
    if (file.exists) return Fail(EEXIST);
    SHUNT_TRY(PrepareNewEntry(file));
  }
  return Report(file.backend().MakeDirectory(file.relative(), mode & ~caller.umask & 01777), kOp,
                file);
}

Expected<void> View::RemoveFile(const Caller& caller, std::string_view path) {
  constexpr FileOp kOp = FileOp::kRemoveFile;
  const Resolved file = SHUNT_TRY(ResolveAdmitted(caller, kOp, path, LastLink::kKeep));
  SHUNT_TRY(CheckExists(file));
  const bool is_directory = file.info.is_directory();
  if (file.trailing_slash && !is_directory) return Fail(ENOTDIR);
  if (mounts_.IsPinned(file.path)) return Fail(is_directory ? EISDIR : EBUSY);
  SHUNT_TRY(CheckMountWritable(file));
  SHUNT_TRY(CheckParentWritable(file));
  if (is_directory) return Fail(EISDIR);
  return Report(file.backend().RemoveFile(file.relative()), kOp, file);
}

Expected<void> View::RemoveDirectory(const Caller& caller, std::string_view path) {
  constexpr FileOp kOp = FileOp::kRemoveDirectory;
  const Resolved file = SHUNT_TRY(ResolveAdmitted(caller, kOp, path, LastLink::kKeep));
  if (file.ending != Resolved::Ending::kName)
    return Fail(file.ending == Resolved::Ending::kDot ? EINVAL : ENOTEMPTY);
  SHUNT_TRY(CheckExists(file));
  if (mounts_.IsPinned(file.path)) return Fail(file.info.is_directory() ? EBUSY : ENOTDIR);
  SHUNT_TRY(CheckMountWritable(file));
  SHUNT_TRY(CheckParentWritable(file));
  return Report(file.backend().RemoveDirectory(file.relative()), kOp, file);
}

Expected<void> View::Rename(const Caller& caller, std::string_view from, std::string_view to) {
  const Resolved source =
      SHUNT_TRY(ResolveAdmitted(caller, FileOp::kRenameFrom, from, LastLink::kKeep));
  const Resolved target =
      SHUNT_TRY(ResolveAdmitted(caller, FileOp::kRenameTo, to, LastLink::kKeep));
  for (const Resolved* file : {&source, &target}) {
    if (file->ending != Resolved::Ending::kName || mounts_.IsPinned(file->path)) return Fail(EBUSY);
  }
  SHUNT_TRY(CheckExists(source));
  if (source.mount != target.mount) return Fail(EXDEV);
  SHUNT_TRY(CheckMountWritable(source));

  const bool is_directory = source.info.is_directory();
  if (!is_directory && (source.trailing_slash || target.trailing_slash)) return Fail(ENOTDIR);
  if (source.path == target.path) return {};
  if (IsWithin(target.path, source.path)) return Fail(EINVAL);
  if (IsWithin(source.path, target.path)) return Fail(ENOTEMPTY);
  SHUNT_TRY(CheckParentWritable(source));
  // Moving a directory rewrites its "..".
  if (is_directory && DirName(source.path) != DirName(target.path)) {
    SHUNT_TRY(CheckPermission(source, Permission::kWrite));
  }
  if (is_directory && gate_ != nullptr && source.is_governed())
    SHUNT_TRY(gate_->AdmitMove(caller, source.path, target.path));
  SHUNT_TRY(PrepareNewEntry(target));
  SHUNT_TRY(Report(source.backend().Rename(source.relative(), target.relative()),
                   FileOp::kRenameFrom, source));
  if (is_directory) mounts_.moves()->Add(source.path, target.path);
  return Report({}, FileOp::kRenameTo, target);
}

Expected<void> View::Link(const Caller& caller, std::string_view from, std::string_view to) {
  const Resolved source =
      SHUNT_TRY(ResolveAdmitted(caller, FileOp::kLinkFrom, from, LastLink::kKeepUnlessSlash));
  SHUNT_TRY(CheckExists(source));
  const Resolved target = SHUNT_TRY(ResolveAdmitted(caller, FileOp::kLinkTo, to, LastLink::kKeep));
  SHUNT_TRY(CheckFreeName(target));
  SHUNT_TRY(CheckMountWritable(target));
  if (source.mount != target.mount) return Fail(EXDEV);
  if (source.info.is_directory()) return Fail(EPERM);
  SHUNT_TRY(PrepareNewEntry(target));
  SHUNT_TRY(Report(source.backend().Link(source.relative(), target.relative()), FileOp::kLinkFrom,
                   source));
  return Report({}, FileOp::kLinkTo, target);
}

Expected<void> View::Symlink(const Caller& caller, std::string_view target, std::string_view path) {
  if (target.empty()) return Fail(ENOENT);
  if (target.size() > kLongestPath) return Fail(ENAMETOOLONG);
  if (target.contains('\0')) return Fail(EINVAL);
  const Resolved file = SHUNT_TRY(ResolveAdmitted(caller, FileOp::kSymlink, path, LastLink::kKeep));
  SHUNT_TRY(CheckFreeName(file));
  SHUNT_TRY(PrepareNewEntry(file));
  return Report(file.backend().Symlink(target, file.relative()), FileOp::kSymlink, file);
}

Expected<void> View::SetAttributes(const Caller& caller, std::string_view path,
                                   const Attributes& attributes, Follow follow) {
  constexpr FileOp kOp = FileOp::kSetAttributes;
  const Resolved file = SHUNT_TRY(ResolveAdmitted(caller, kOp, path, LastLinkFor(follow)));
  SHUNT_TRY(CheckExists(file));
  SHUNT_TRY(CheckMountWritable(file));
  if (attributes.mode && file.info.is_symlink()) return Fail(EOPNOTSUPP);
  if (file.backend().serves_devices() && file.info.is_regular()) {
    // A descriptor's file has no path here, only its stream.
    const StreamPtr stream = SHUNT_TRY(file.backend().Open(ClientOf(caller), file.relative(), {}));
    auto* const open_file = dynamic_cast<FileStream*>(stream.get());
    return open_file != nullptr ? open_file->Touch(attributes) : Fail(EPERM);
  }
  SHUNT_TRY(MakeImpliedDirectories(file));
  return Report(file.backend().SetAttributes(file.relative(), attributes), kOp, file);
}

}  // namespace shunt
