#include "vfs/overlay/overlay.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/io/reader.h"
#include "base/scope_exit.h"
#include "base/tasks/budget.h"
#include "base/text/path.h"
#include "vfs/mount_types.h"

namespace shunt {
namespace {

constexpr std::size_t kMostReadBytes = 64 << 20;
constexpr std::size_t kMostTextBytes = 16 << 20;
constexpr std::size_t kMostReviewBytes = 4 << 20;

Attributes AttributesOf(const FileInfo& info) {
  return {info.is_symlink() ? std::nullopt : std::optional(info.mode), info.accessed,
          info.modified};
}

std::string_view BeforeStaging(std::string_view path) {
  if (!path.contains(kStagingName)) return path;
  for (std::string_view rest = path; !rest.empty();) {
    const std::size_t length = path.size() - rest.size();
    if (TakeComponent(rest) == kStagingName) return path.substr(0, length);
  }
  return path;
}

Expected<std::vector<DirEntry>> WithoutStaging(Expected<std::vector<DirEntry>> entries) {
  if (entries)
    std::erase_if(*entries, [](const DirEntry& entry) { return entry.name == kStagingName; });
  return entries;
}

RamTree EmptyTree(Backend& lower, std::string_view files, std::string_view marks) {
  const auto ram = MakeRamBackend(std::make_shared<StorageAccount>(SIZE_MAX));
  std::ignore = ram->MakeDirectory(files, 0755);
  std::ignore = ram->MakeDirectory(marks, 0755);
  if (const Expected<Reached> root = lower.Lookup({}, ""))
    std::ignore = ram->SetAttributes(files, AttributesOf(root->info));
  return ram->Tree();
}

}  // namespace

Overlay::Overlay(BackendPtr lower, const std::shared_ptr<StorageAccount>& storage,
                 const OverlayTrees& trees)
    : Overlay(std::move(lower), /*is_appliable=*/true, storage, trees) {}

Overlay::Overlay(BackendPtr lower, const std::shared_ptr<StorageAccount>& storage)
    : Overlay(std::move(lower), /*is_appliable=*/false, storage, {}) {}

Overlay::Overlay(BackendPtr lower, bool is_appliable,
                 const std::shared_ptr<StorageAccount>& storage, const OverlayTrees& trees)
    : lower_(std::move(lower)),
      is_appliable_(is_appliable),
      state_(std::make_shared<State>(*this, storage, trees)) {
  ForgetOriginIfUnchanged();
}

Overlay::State::State(Overlay& overlay, const std::shared_ptr<StorageAccount>& storage,
                      const OverlayTrees& trees)
    : original(overlay),
      upper(MakeRamBackend(storage, trees.changes.inodes.empty()
                                        ? EmptyTree(*overlay.lower_, kFiles, kMarks)
                                        : trees.changes)),
      reads(kMostReadBytes, trees.reads),
      texts(kMostTextBytes, trees.texts),
      reviews(kMostReviewBytes, trees.reviews) {}

std::unique_ptr<Backend> Overlay::ForBurst() {
  std::unique_ptr<Backend> lower = lower_->ForBurst();
  return std::unique_ptr<Backend>(lower != nullptr ? new Overlay(*this, std::move(lower))
                                                   : nullptr);
}

bool Overlay::Accepts(const RamTree& changes) {
  return std::ranges::all_of(std::array{kFiles, kMarks}, [&](std::string_view name) {
    const RamEntry* entry = changes.At(RamTree::kRoot).entries.Find(name);
    return entry != nullptr && entry->type == FileType::kDirectory;
  });
}

OverlayTrees Overlay::Trees(bool only_finished) {
  const std::lock_guard lock(changing_);
  return {only_finished ? upper_->FinishedTree() : upper_->Tree(), reads_.Tree(), texts_.Tree(),
          reviews().Tree()};
}

std::string Overlay::Upper(std::string_view path) {
  return path.empty() ? std::string(kFiles) : Below(kFiles, path);
}

// Where a copy grows until it is whole. One name for all would tie every line's changes together.
std::string Overlay::NewDraft() { return fmt::format("draft{}", ++state_->drafts); }

std::string Overlay::Below(std::string_view directory, std::string_view name) {
  return directory.empty() ? std::string(name) : std::string(directory).append("/").append(name);
}

std::string_view Overlay::Parent(std::string_view path) {
  return path.contains('/') ? path.substr(0, path.rfind('/')) : "";
}

bool Overlay::HasCopy(std::string_view path) {
  const std::string copy = Upper(path);
  return upper_->Lookup({}, copy).value_or(Reached()).length == copy.size();
}

bool Overlay::IsCovered(std::string_view path) {
  for (; !path.empty(); path = Parent(path)) {
    if (IsMarked(path)) return true;
  }
  return false;
}

Expected<std::optional<FileInfo>> Overlay::LowerInfo(std::string_view path) {
  const Reached reached = SHUNT_TRY(lower_->Lookup({}, path));
  return reached.length == path.size() ? std::optional(reached.info) : std::nullopt;
}

Expected<Overlay::Found> Overlay::LocateAbove(std::string_view path) {
  Reached upper = SHUNT_TRY(upper_->Lookup({}, Upper(path)));
  upper.length -= std::min(upper.length, kFiles.size() + 1);
  const bool goes_on = upper.length < path.size();
  if (!upper.info.is_directory() || (goes_on && !Permits(upper.info, Permission::kExecute)))
    return Found{upper, true};
  // No mark lies deeper than one name below what is copied up.
  return Found{upper, IsCovered(path.substr(0, path.find('/', upper.length + 1)))};
}

bool Overlay::IsUntouched(std::string_view path) {
  const Expected<Found> above = LocateAbove(path);
  return above && !above->in_upper && above->reached.length < path.size();
}

Expected<Overlay::Found> Overlay::Locate(std::string_view path, BackendDirectory* parent) {
  auto [upper, is_settled] = SHUNT_TRY(LocateAbove(path));
  if (is_settled) return Found{upper, true};
  const std::string_view shown = BeforeStaging(path);
  const Expected<FileInfo> near = parent != nullptr && shown.size() == path.size()
                                      ? parent->Stat(BaseName(path))
                                      : Fail(ENOENT);
  const Reached lower = near ? Reached{path.size(), *near} : SHUNT_TRY(lower_->Lookup({}, shown));
  if (lower.length > upper.length) return Found{lower, false};
  if (lower.length == upper.length) {
    // A directory stays the same file when it is copied up, or a walk would lose its way.
    upper.info.device = lower.info.device;
    upper.info.inode = lower.info.inode;
  }
  return Found{upper, true};
}

Expected<Overlay::Found> Overlay::Find(std::string_view path) {
  const Found found = SHUNT_TRY(Locate(path));
  if (found.reached.length == path.size()) return found;
  return Fail(found.reached.info.is_directory() ? ENOENT : ENOTDIR);
}

Expected<Reached> Overlay::Lookup(const Client& /*client*/, std::string_view path) {
  return SHUNT_TRY(Locate(path)).reached;
}

// It holds the lower directory. What lies above that is in RAM, and is found by its path.
class Overlay::HeldDirectory final : public BackendDirectory {
 public:
  // `untouched_in` is a version of the upper tree that has nothing at `path` or in its way.
  HeldDirectory(Overlay& overlay, std::string path, std::unique_ptr<BackendDirectory> lower,
                std::optional<std::uint64_t> untouched_in)
      : overlay_(overlay),
        path_(std::move(path)),
        lower_(std::move(lower)),
        untouched_in_(untouched_in) {}

  Expected<FileInfo> Stat(std::string_view name) override {
    if (ShowsLower(name)) return lower_->Stat(name);
    const std::string path = Below(path_, name);
    const Found found = SHUNT_TRY(overlay_.Locate(path, lower_.get()));
    return found.reached.length == path.size() ? Expected<FileInfo>(found.reached.info)
                                               : Fail(ENOENT);
  }
  Expected<StreamPtr> OpenToRead(std::string_view name, OpenMode mode) override {
    const std::string path = Below(path_, name);
    if (ShowsLower(name) || (overlay_.IsUntouched(path) && !path.contains(kStagingName))) {
      const StreamPtr file = SHUNT_TRY(lower_->OpenToRead(name, mode));
      return overlay_.NoteRead(path, file->Info(), mode, file);
    }
    const Reached upper = SHUNT_TRY(overlay_.LocateAbove(path)).reached;
    if (upper.length < path.size() || !upper.info.is_regular() ||
        !Permits(upper.info, Permission::kRead))
      return Fail(EACCES);
    SHUNT_TRY(overlay_.NoteReadOfCopy(path, mode));
    return overlay_.upper_->Open({}, Upper(path), mode);
  }
  bool is_worth_sharing() const override { return lower_->is_worth_sharing(); }
  std::unique_ptr<BackendDirectory> Enter(std::string_view name) override {
    std::string path = Below(path_, name);
    const std::uint64_t version = overlay_.upper_->version();
    // A copy of this directory may have another mode than the lower one.
    if (!ShowsLower(name) && (!overlay_.IsUntouched(path) || path.contains(kStagingName)))
      return nullptr;
    std::unique_ptr<BackendDirectory> lower = lower_->Enter(name);
    if (lower == nullptr) return nullptr;
    return std::make_unique<HeldDirectory>(overlay_, std::move(path), std::move(lower), version);
  }
  Expected<std::vector<DirEntry>> List(std::size_t most) override {
    return WithoutStaging(lower_->List(most));
  }
  bool IsInPlace() override { return lower_->IsInPlace(); }

 private:
  bool ShowsLower(std::string_view name) const {
    return untouched_in_ == overlay_.upper_->version() && !name.contains(kStagingName);
  }

  Overlay& overlay_;
  const std::string path_;
  const std::unique_ptr<BackendDirectory> lower_;
  const std::optional<std::uint64_t> untouched_in_;
};

std::unique_ptr<BackendDirectory> Overlay::OpenDirectory(std::string_view path) {
  const std::uint64_t version = upper_->version();
  std::unique_ptr<BackendDirectory> lower = IsCovered(path) ? nullptr : lower_->OpenDirectory(path);
  if (lower == nullptr) return nullptr;
  return std::make_unique<HeldDirectory>(state_->original, std::string(path), std::move(lower),
                                         IsUntouched(path) ? std::optional(version) : std::nullopt);
}

Overlay::Locks Overlay::BeginChange(std::initializer_list<std::string_view> paths) {
  Locks locks{Freeze(), changing_};
  if (!is_appliable_) return locks;
  if (!state_->has_changes && folder() != nullptr)
    std::ignore = upper_->Symlink(IdentifyFolder(folder()->directory()).value_or("?"), kOrigin);
  state_->has_changes = true;
  upper_->RelyOn(kOrigin);
  for (std::string_view path : paths) {
    upper_->RelyOn(BaseOf(path));
    for (; !path.empty(); path = Parent(path)) upper_->RelyOn(MarkOf(path));
  }
  return locks;
}

Expected<StreamPtr> Overlay::OpenToRead(const Client& client, std::string_view path,
                                        OpenMode mode) {
  const std::uint64_t version = upper_->version();
  const Found found = SHUNT_TRY(Find(path));
  if (!found.in_upper) {
    StreamPtr file = SHUNT_TRY(lower_->Open(client, path, mode));
    file = SHUNT_TRY(NoteRead(path, found.reached.info, mode, std::move(file)));
    if (mode.once) return file;
    state_->readers.Add(path, file);
    if (upper_->version() == version || !HasCopy(path)) return file;
  }
  SHUNT_TRY(NoteReadOfCopy(path, mode));
  return upper_->Open(client, Upper(path), mode);
}

Expected<StreamPtr> Overlay::Open(const Client& client, std::string_view path, OpenMode mode) {
  if (!mode.write && !mode.create && !mode.truncate) return OpenToRead(client, path, mode);
  const Locks locks = BeginChange({path});
  const Expected<Found> found = Find(path);
  if (found && mode.create && mode.exclusive) return Fail(EEXIST);
  if (!found && !mode.create) return std::unexpected(found.error());
  // The old bytes are not needed.
  const bool empties_lower = found && !found->in_upper && mode.truncate;
  if (empties_lower) {
    mode.create = true;
    mode.permissions = found->reached.info.mode;
  }
  SHUNT_TRY(CopyUp(found && !empties_lower ? path : Parent(path)));
  StreamPtr stream = SHUNT_TRY(upper_->Open(client, Upper(path), mode));
  if (empties_lower) {
    SHUNT_TRY(Mark(path, KeepText::kYes));
    SHUNT_TRY(MoveReaders(path, found->reached.info));
  }
  if (!found || mode.truncate || (mode.write && !mode.read && !mode.append)) {
    SHUNT_TRY(MarkAsLastRead(path));
  } else if (mode.read) {
    SHUNT_TRY(NoteReadOfCopy(path, mode));
  }
  return stream;
}

Expected<std::vector<DirEntry>> Overlay::ListLower(const Client& client, std::string_view path) {
  return WithoutStaging(lower_->List(client, path));
}

Expected<std::vector<DirEntry>> Overlay::List(const Client& client, std::string_view path) {
  // The caller has found a directory there, so one that has no copy is the lower one.
  if (!HasCopy(path)) return IsCovered(path) ? Fail(ENOENT) : ListLower(client, path);
  std::vector<DirEntry> upper = SHUNT_TRY(upper_->List(client, Upper(path)));
  const std::optional<FileInfo> below = IsCovered(path) ? std::nullopt : SHUNT_TRY(LowerInfo(path));
  if (!below || !below->is_directory()) return upper;
  std::vector<DirEntry> lower = SHUNT_TRY(ListLower(client, path));
  std::erase_if(lower, [&](const DirEntry& entry) { return IsMarked(Below(path, entry.name)); });
  for (DirEntry& entry : upper) {
    // Lookup() tells which of the two a directory counts as.
    if (entry.type == FileType::kDirectory) entry.inode = 0;
  }
  std::vector<DirEntry> merged;
  std::ranges::set_union(upper, lower, std::back_inserter(merged), {}, &DirEntry::name,
                         &DirEntry::name);
  return merged;
}

Expected<std::string> Overlay::ReadLink(std::string_view path) {
  return SHUNT_TRY(Find(path)).in_upper ? upper_->ReadLink(Upper(path)) : lower_->ReadLink(path);
}

Expected<std::shared_ptr<NamedPipe>> Overlay::FindPipe(std::string_view path) {
  return SHUNT_TRY(Find(path)).in_upper ? upper_->FindPipe(Upper(path)) : lower_->FindPipe(path);
}

Space Overlay::Measure() {
  Space space = upper_->Measure();
  space.type = "overlay";
  return space;
}

Expected<void> Overlay::CopyTo(const std::string& copy, std::string_view path,
                               const FileInfo& info) {
  if (info.is_directory()) return upper_->MakeDirectory(copy, info.mode);
  if (info.is_symlink()) return upper_->Symlink(SHUNT_TRY(lower_->ReadLink(path)), copy);
  if (!info.is_regular())
    return Fail(EOPNOTSUPP, "Cannot change the host's pipes, sockets and devices");
  try {
    Reader in(SHUNT_TRY(lower_->Open({}, path, kOpenRead)));
    const StreamPtr out = SHUNT_TRY(upper_->Open({}, copy, kOpenWrite));
    std::uint64_t size = 0;
    for (Chunk chunk; !(chunk = in.Take()).bytes.empty();) {
      size += chunk.bytes.size();
      if (chunk.bytes.find_first_not_of('\0') != std::string_view::npos) {
        out->Write(chunk.bytes);
      } else {
        SHUNT_TRY(out->Seek(static_cast<std::int64_t>(size), Stream::Whence::kStart));  // A hole.
      }
    }
    return out->Resize(size);
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }
}

Expected<void> Overlay::CopyUp(std::string_view path, KeepText keep) {
  CheckStack();
  if (HasCopy(path)) return {};
  const auto [reached, in_upper] = SHUNT_TRY(Find(path));
  if (in_upper) return {};
  SHUNT_TRY(CopyUp(Parent(path)));
  const FileInfo parent = SHUNT_TRY(upper_->Lookup({}, Upper(Parent(path)))).info;
  const std::string draft = NewDraft();
  const ScopeExit drop_draft(
      [&] { std::ignore = upper_->RemoveFile(draft) || upper_->RemoveDirectory(draft); });
  const FileInfo& info = reached.info;
  SHUNT_TRY(CopyTo(draft, path, info));
  SHUNT_TRY(upper_->SetAttributes(draft, AttributesOf(info)));
  // The copy is read more quickly than the file, and is surely what the change rests on.
  ObservedFile base = is_appliable_ && !info.is_directory() ? Observe(*upper_, draft, path, info)
                                                            : ObservedFile{{StatusOf(info)}};
  if (keep == KeepText::kNo) base.text.reset();
  SHUNT_TRY(upper_->Rename(draft, Upper(path)));
  // A directory stays unmarked, so that what lies in it below shows through.
  SHUNT_TRY(info.is_directory() ? WriteBase(path, std::to_string(info.mode)) : SetMark(path, base));
  SHUNT_TRY(MoveReaders(path, info));
  return upper_->SetAttributes(Upper(Parent(path)), AttributesOf(parent));
}

Expected<void> Overlay::MoveReaders(std::string_view path, const FileInfo& lower) {
  for (const std::shared_ptr<FileStream>& reader : state_->readers.Take(path)) {
    // The host may have put another file there since.
    if (!lower.is_regular() || reader->Info().inode != lower.inode) continue;
    reader->ContinueIn(
        std::dynamic_pointer_cast<FileStream>(SHUNT_TRY(upper_->Open({}, Upper(path), kOpenRead))));
  }
  return {};
}

Expected<void> Overlay::CopyUpTree(const std::string& path) {
  CheckStack();
  CheckBudget();
  SHUNT_TRY(CopyUp(path, KeepText::kNo));
  if (IsCovered(path)) return {};
  if (SHUNT_TRY(Find(path)).reached.info.is_directory()) {
    for (const DirEntry& entry : SHUNT_TRY(List({}, path)))
      SHUNT_TRY(CopyUpTree(Below(path, entry.name)));
  }
  return Mark(path, KeepText::kNo);
}

Expected<void> Overlay::PrepareNew(std::string_view path) {
  if (Find(path)) return Fail(EEXIST);
  SHUNT_TRY(MarkAsLastRead(path));
  return CopyUp(Parent(path));
}

Expected<void> Overlay::MakeDirectory(std::string_view path, std::uint32_t mode) {
  const Locks locks = BeginChange({path});
  SHUNT_TRY(PrepareNew(path));
  return upper_->MakeDirectory(Upper(path), mode);
}

Expected<void> Overlay::MakePipe(std::string_view path, std::uint32_t mode) {
  const Locks locks = BeginChange({path});
  SHUNT_TRY(PrepareNew(path));
  return upper_->MakePipe(Upper(path), mode);
}

Expected<void> Overlay::Symlink(std::string_view target, std::string_view path) {
  const Locks locks = BeginChange({path});
  SHUNT_TRY(PrepareNew(path));
  return upper_->Symlink(target, Upper(path));
}

Expected<void> Overlay::Link(std::string_view from, std::string_view to) {
  const Locks locks = BeginChange({from, to});
  SHUNT_TRY(PrepareNew(to));
  SHUNT_TRY(CopyUp(from));
  return upper_->Link(Upper(from), Upper(to));
}

Expected<void> Overlay::SetAttributes(std::string_view path, const Attributes& attributes) {
  // Most of `chmod -R` changes nothing, and is not worth a copy of each file.
  if (attributes.mode && !attributes.accessed && !attributes.modified) {
    const Found found = SHUNT_TRY(Find(path));
    if (!found.in_upper && found.reached.info.mode == (*attributes.mode & 07777)) return {};
  }
  const Locks locks = BeginChange({path});
  SHUNT_TRY(CopyUp(path));
  return upper_->SetAttributes(Upper(path), attributes);
}

Expected<void> Overlay::CheckRemovable(std::string_view path, const FileInfo& info,
                                       bool as_directory) {
  if (info.is_directory() != as_directory) return Fail(as_directory ? ENOTDIR : EISDIR);
  if (as_directory && !SHUNT_TRY(List({}, path)).empty()) return Fail(ENOTEMPTY);
  return {};
}

Expected<void> Overlay::Remove(std::string_view path, bool as_directory) {
  const Locks locks = BeginChange({path});
  const auto [reached, in_upper] = SHUNT_TRY(Find(path));
  SHUNT_TRY(CheckRemovable(path, reached.info, as_directory));
  SHUNT_TRY(CopyUp(Parent(path)));
  SHUNT_TRY(Mark(path, KeepText::kNo));
  SHUNT_TRY(MarkAsLastRead(path));
  if (!in_upper) return upper_->SetAttributes(Upper(Parent(path)), {.modified = FileTime::Now()});
  return as_directory ? upper_->RemoveDirectory(Upper(path)) : upper_->RemoveFile(Upper(path));
}

// A directory is copied up whole before it moves, since the lower backend knows only its old place.
Expected<void> Overlay::Rename(std::string_view from, std::string_view to) {
  const Locks locks = BeginChange({from, to});
  const FileInfo source = SHUNT_TRY(Find(from)).reached.info;
  if (const Expected<Found> target = Find(to)) {
    if (target->reached.info.IsSameFile(source)) return {};
    SHUNT_TRY(CheckRemovable(to, target->reached.info, source.is_directory()));
  }
  SHUNT_TRY(CopyUp(Parent(to)));
  SHUNT_TRY(CopyUpTree(std::string(from)));
  SHUNT_TRY(NoteMove(from, to, source.is_directory()));
  SHUNT_TRY(upper_->Rename(Upper(from), Upper(to)));
  SHUNT_TRY(Mark(to, KeepText::kYes));
  return MarkAsLastRead(to);
}

MountType OverlayMountType() {
  const auto open = [](const Settings& settings,
                       const MountSetup& /*setup*/) -> Expected<BackendPtr> {
    const std::string root = TextOf(settings, "root");
    const BackendPtr folder = SHUNT_TRY(Within(root, MakeDiskBackend(root)));
    if (!folder->List({}, "")) return Fail("{}: it is not a folder that can be read", root);
    return folder;
  };
  return {"overlay",
          {{"root", SettingKey::Kind::kDirectory, /*is_required=*/true}},
          MountStorage::kOverlay,
          open};
}

}  // namespace shunt
