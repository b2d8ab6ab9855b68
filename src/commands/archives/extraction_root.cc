#include "commands/archives/extraction_root.h"

#include <tuple>

#include "base/text/path.h"
#include "vfs/store/store_backend.h"

namespace shunt::commands {
namespace {

std::unexpected<Error> Outside() { return Fail(EXDEV, "Outside the target directory"); }

}  // namespace

bool HasDotDot(std::string_view name) {
  for (std::string_view part; !(part = TakeComponent(name)).empty();) {
    if (part == "..") return true;
  }
  return false;
}

Expected<std::string> ExtractionRoot::Resolve(std::string_view name, bool makes_parents) const {
  if (IsAbsolute(name) || HasDotDot(name)) return Outside();
  const std::string path = NormalizePath(root_, name);
  if (path == root_) return path;
  std::string_view missing;
  std::string_view known = DirName(path);
  Expected<std::string> parent = files_.RealPath(known);
  while (makes_parents && !parent && parent.error().code == ENOENT && known != root_) {
    CheckBudget();
    known = DirName(known);
    missing = DirName(path).substr(known.size());
    parent = files_.RealPath(known);
  }
  if (!parent) return parent;
  if (!IsWithin(*parent, root_)) return Outside();
  // Making a directory fails on a link that leads nowhere, so none is followed here.
  for (std::string_view part; !(part = TakeComponent(missing)).empty();) {
    *parent = JoinPath(*parent, part);
    SHUNT_TRY(files_.MakeDirectory(*parent));
  }
  return JoinPath(*parent, BaseName(path));
}

Expected<FileInfo> ExtractionRoot::Existing(std::string_view name) const {
  return files_.Stat(SHUNT_TRY(Resolve(name, false)), Follow::kNo);
}

Expected<void> ExtractionRoot::Extract(const ArchiveMember& member, ArchiveReader& archive) {
  const FileInfo& info = member.info;
  const bool is_pipe = info.type == FileType::kPipe;
  if (!info.is_regular() && !info.is_directory() && !info.is_symlink() && !is_pipe)
    return Fail(EPERM);
  std::string path = SHUNT_TRY(Resolve(member.name, true));
  const std::uint32_t mode =
      options_.exact_modes ? info.mode : info.mode & 0777 & ~files_.caller().umask;
  Attributes attributes{.mode = mode};
  if (options_.sets_times) attributes.modified = info.modified;
  if (info.is_directory()) return MakeDirectory(std::move(path), attributes);
  if (path == root_) return Fail(EISDIR);
  if (member.is_hard_link) return MakeHardLink(member.target, path);
  if (info.is_symlink()) {
    attributes.mode.reset();
    SHUNT_TRY(Clear(path));
    SHUNT_TRY(files_.Symlink(member.target, path));
  } else if (is_pipe) {
    SHUNT_TRY(Clear(path));
    SHUNT_TRY(files_.MakePipe(path, mode));
  } else {
    const bool is_new = SHUNT_TRY(MakeFile(path, mode, archive));
    if (is_new && (mode & ~(0777 & ~files_.caller().umask)) == 0) attributes.mode.reset();
  }
  // Not every mount keeps modes and times.
  std::ignore = files_.SetAttributes(path, attributes, Follow::kNo);
  return {};
}

Expected<void> ExtractionRoot::Clear(const std::string& path) const {
  const Expected<FileInfo> old = files_.Stat(path, Follow::kNo);
  if (!old) return {};
  if (!old->is_directory()) return files_.RemoveFile(path);
  const Expected<void> removed = files_.RemoveDirectory(path);
  return !removed && removed.error().code == ENOTEMPTY ? Fail(EEXIST) : removed;
}

Expected<void> ExtractionRoot::MakeDirectory(std::string path, const Attributes& attributes) {
  const Expected<FileInfo> old = files_.Stat(path, Follow::kNo);
  if (!old || !old->is_directory()) {
    SHUNT_TRY(Clear(path));
    SHUNT_TRY(files_.MakeDirectory(path, *attributes.mode | 0700));
  }
  charge_.Add(sizeof(Directory) + path.size());
  directories_.push_back({std::move(path), attributes});
  return {};
}

Expected<void> ExtractionRoot::MakeHardLink(std::string_view original,
                                            const std::string& path) const {
  const std::string from = SHUNT_TRY(Resolve(original, false));
  SHUNT_TRY(files_.Stat(from, Follow::kNo));
  if (from == path) return {};
  SHUNT_TRY(Clear(path));
  return files_.Link(from, path);
}

// False if it has overwritten one in place.
Expected<bool> ExtractionRoot::MakeFile(const std::string& path, std::uint32_t mode,
                                        ArchiveReader& archive) const {
  // Removing such a file first would lose it if the new one could not be stored.
  const Expected<FileInfo> old = files_.Stat(path, Follow::kNo);
  const bool overwrites = IsReplacedWhole(old.value_or(FileInfo()));
  if (old && !overwrites) SHUNT_TRY(Clear(path));
  OpenMode how = overwrites ? kOpenWrite : kOpenNew;
  how.permissions = mode;
  Output out(SHUNT_TRY(files_.Open(path, how)));
  try {
    CopyMember(archive, &out);
    out.Close();
  } catch (const StreamError& failure) {
    if (failure.direction == StreamError::Direction::kRead) throw;
    return std::unexpected(failure.error);
  }
  return !overwrites;
}

void ExtractionRoot::Finish() {
  for (; !directories_.empty(); directories_.pop_back()) {
    CheckBudget();
    const auto& [path, attributes] = directories_.back();
    // A later member may have put a link in its place.
    if (files_.RealPath(path).value_or("") == path && files_.IsDirectory(path)) {
      std::ignore = files_.SetAttributes(path, attributes);
    }
  }
}

void CopyMember(ArchiveReader& archive, Output* out) {
  while (true) {
    const Expected<std::string_view> bytes = archive.Read();
    if (!bytes) ThrowReadError(bytes.error());
    if (bytes->empty()) return;
    if (out != nullptr) out->Write(*bytes);
  }
}

}  // namespace shunt::commands
