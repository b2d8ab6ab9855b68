// Which version of a host's file each change of an overlay was made to.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "base/io/reader.h"
#include "base/scope_exit.h"
#include "vfs/disk/disk_file.h"
#include "vfs/overlay/overlay.h"

namespace shunt {
namespace {

// That does not stand for having read a newer version.
bool ShowsLittle(OpenMode mode) {
  return mode.sight == OpenMode::Sight::kSkimmed || mode.sight == OpenMode::Sight::kNone;
}

}  // namespace

// A new folder may get a removed one's inode, but not its time of birth. Device numbers do not
// outlast a restart.
Expected<std::string> IdentifyFolder(int directory, const char* path) {
  struct statx status{};
  SHUNT_TRY(Checked(statx(directory, path, AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &status)));
  return fmt::format("{} {}.{}", status.stx_ino, status.stx_btime.tv_sec, status.stx_btime.tv_nsec);
}

// The changed file holds all that its base did.
Expected<void> Overlay::NoteReadOfCopy(std::string_view path, OpenMode mode) {
  const std::optional<std::string> noted =
      is_appliable_ && !ShowsLittle(mode) ? reads_.Get(path) : std::nullopt;
  const std::optional<FileVersion> base = noted ? FindMark(path) : std::nullopt;
  if (!base || base->ToString() == *noted) return {};
  if (mode.sight == OpenMode::Sight::kUnsure) return Fail(EAGAIN);
  reads_.Put(path, base->ToString());
  return {};
}

Expected<StreamPtr> Overlay::NoteRead(std::string_view path, const FileInfo& info, OpenMode mode,
                                      StreamPtr file) {
  if (!is_appliable_ || !mode.read) return file;
  const std::optional<std::string> noted = reads_.Get(path);
  using enum OpenMode::Sight;
  if (noted && ShowsLittle(mode)) return file;
  if (noted) {
    const FileVersion last = FileVersion::Parse(*noted);
    const bool is_same = last.status == StatusOf(info);
    if (is_same && !last.content.empty()) return file;
    if (!is_same && mode.sight == kUnsure) return Fail(EAGAIN);
  }
  // A search of a whole tree would take twice as long if each file were read for its checksum. So
  // would any read from an object store.
  if (mode.sight == kSkimmed || info.lacks_modes) {
    reads_.Put(path, StatusOf(info));
    return file;
  }
  NoteRead(path, Observe(*file, path, info));
  SHUNT_TRY(file->Seek(0, Stream::Whence::kStart));
  return file;
}

void Overlay::NoteRead(std::string_view path, const ObservedFile& file) {
  if (file.text) texts_.Put(file.version.content, *file.text);
  reads_.Put(path, file.version.ToString());
}

std::optional<FileVersion> Overlay::FindMark(std::string_view path) {
  const Expected<std::string> mark = upper_->ReadLink(MarkOf(path));
  return mark ? std::optional(FileVersion::Parse(*mark)) : std::nullopt;
}

// The text of a file's base, or the mode that a directory had.
std::optional<std::string> Overlay::ReadBase(std::string_view path) {
  const Expected<StreamPtr> stream = upper_->Open({}, BaseOf(path), kOpenRead);
  return stream ? std::optional(Reader(*stream).ReadAll()) : std::nullopt;
}

Expected<void> Overlay::WriteBase(std::string_view path, std::string_view bytes) {
  if (!is_appliable_) return {};
  std::ignore = upper_->MakeDirectory(kBases, 0755);
  SHUNT_TRY(upper_->Open({}, BaseOf(path), kOpenWrite))->Write(bytes);
  return {};
}

std::optional<std::string> Overlay::BaseText(const OverlayChange& change) {
  if (!change.base || change.base->content.empty()) return std::nullopt;
  // A limit may have cut it short.
  const std::optional<std::string> kept = ReadBase(change.path);
  if (kept && change.base->content.starts_with(fmt::format("f{}-", kept->size()))) return kept;
  return texts_.Get(change.base->content);
}

// By a rename, so that no reader sees the path without a mark.
Expected<void> Overlay::SetMark(std::string_view path, const ObservedFile& base) {
  const std::string draft = NewDraft();
  const ScopeExit drop_draft([&] { std::ignore = upper_->RemoveFile(draft); });
  SHUNT_TRY(upper_->Symlink(base.version.ToString(), draft));
  SHUNT_TRY(upper_->Rename(draft, MarkOf(path)));
  if (base.text) return WriteBase(path, *base.text);
  if (!base.version.is_directory()) std::ignore = upper_->RemoveFile(BaseOf(path));
  return {};
}

void Overlay::Unmark(std::string_view path) {
  std::ignore = upper_->RemoveFile(MarkOf(path));
  std::ignore = upper_->RemoveFile(BaseOf(path));
}

// With the lower file as it is now.
Expected<void> Overlay::Mark(std::string_view path, KeepText keep) {
  const std::optional<FileInfo> info = IsCovered(path) ? std::nullopt : SHUNT_TRY(LowerInfo(path));
  if (!info) return {};
  ObservedFile base =
      is_appliable_ ? Observe(*lower_, path, *info) : ObservedFile{{StatusOf(*info)}};
  if (keep == KeepText::kNo) base.text.reset();
  return SetMark(path, base);
}

// For a change that does not keep the file's bytes, and so can rest only on what was read of them.
Expected<void> Overlay::MarkAsLastRead(std::string_view path) {
  const std::optional<FileVersion> base = is_appliable_ ? FindMark(path) : std::nullopt;
  const std::optional<std::string> noted =
      base && !base->is_directory() ? reads_.Get(path) : std::nullopt;
  if (!noted) return {};
  const FileVersion read = FileVersion::Parse(*noted);
  return read.IsSameAs(*base) ? Expected<void>() : SetMark(path, {read, texts_.Get(read.content)});
}

std::string Overlay::MovedFrom(std::string_view path) {
  for (std::string_view moved = path; !moved.empty(); moved = Parent(moved)) {
    if (const Expected<std::string> from = upper_->ReadLink(Below(kMoves, AsOneName(moved))))
      return *from + std::string(path.substr(moved.size()));
  }
  return std::string(path);
}

Expected<void> Overlay::NoteMove(std::string_view from, std::string_view to, bool is_directory) {
  if (!is_appliable_) return {};
  std::map<std::string, std::string> moves;
  if (std::string source = MovedFrom(from); SHUNT_TRY(LowerInfo(source)))
    moves[AsOneName(to)] = std::move(source);
  const std::string inside = AsOneName(from) + '\0';
  for (const DirEntry& entry : is_directory
                                   ? upper_->List({}, kMoves).value_or(std::vector<DirEntry>())
                                   : std::vector<DirEntry>()) {
    if (entry.name.starts_with(inside))
      moves[AsOneName(to) + entry.name.substr(from.size())] =
          SHUNT_TRY(upper_->ReadLink(Below(kMoves, entry.name)));
  }
  for (const auto& [name, source] : moves) {
    std::ignore = upper_->MakeDirectory(kMoves, 0755);
    std::ignore = upper_->RemoveFile(Below(kMoves, name));
    SHUNT_TRY(upper_->Symlink(source, Below(kMoves, name)));
  }
  return {};
}

std::optional<std::string> Overlay::origin() {
  const Expected<std::string> folder = upper_->ReadLink(kOrigin);
  return folder ? std::optional(*folder) : std::nullopt;
}

}  // namespace shunt
