#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/tasks/wait.h"
#include "vfs/disk/disk.h"
#include "vfs/overlay/file_version.h"
#include "vfs/overlay/lower_readers.h"
#include "vfs/overlay/shelf.h"
#include "vfs/ram/ram.h"

namespace shunt {

// How one path of an overlay differs from the backend below.
struct OverlayChange {
  // A directory takes the place of a file or link, or the reverse.
  bool changes_kind() const {
    return before && after && before->is_directory() != after->is_directory();
  }

  std::string path;
  std::optional<FileInfo> before;  // As it is below, now.
  std::optional<Inode> after;
  std::optional<FileVersion> base;  // What the change was made to.
  bool conflicts = false;           // The file below is no longer that.
  bool is_merged = false;           // `after` holds edits from below too.
};

// All that an overlay holds. Each tree may be empty.
struct OverlayTrees {
  RamTree changes;
  RamTree reads;
  RamTree texts;
  RamTree reviews;
};

// Where an apply keeps new data until it switches. An overlay does not show it.
inline constexpr std::string_view kStagingName = ".shunt-staging";

// A backend that reads through to another, and keeps every change in RAM. Thread-safe.
//
// One RAM tree holds what was changed, under "files", and a mark for each lower path that is
// replaced or removed, under "marks". So a snapshot or a save always sees the two together. A mark
// is a link whose target is the change's base: the FileVersion that the workspace last read.
class Overlay final : public Backend {
 public:
  // For changes that can be applied: to a folder of the host, or to an object store.
  Overlay(BackendPtr lower, const std::shared_ptr<StorageAccount>& storage,
          const OverlayTrees& trees);
  // For changes that will be thrown away. It does not note what is read.
  Overlay(BackendPtr lower, const std::shared_ptr<StorageAccount>& storage);

  static bool Accepts(const RamTree& changes);
  void TrackLines() { upper_->TrackLines(); }
  // With `only_finished`, as RamBackend::FinishedTree().
  OverlayTrees Trees(bool only_finished = false);
  Backend& lower() { return *lower_; }
  // The same, or null if that is no folder of the host.
  DiskBackend* folder() { return dynamic_cast<DiskBackend*>(lower_.get()); }
  // What the reviews of its changes showed, by their ids.
  Shelf& reviews() { return state_->reviews; }

  // ---- These are in changes.cc.

  // Sorted by path.
  Expected<std::vector<OverlayChange>> Changes();
  // Opens a file without counting that as the workspace's read.
  Expected<StreamPtr> Inspect(std::string_view path);
  // The text of a change's base, if it was kept.
  std::optional<std::string> BaseText(const OverlayChange& change);
  // The host's path that a file or one of its parents was moved from. Else `path` itself.
  std::string MovedFrom(std::string_view path);
  // The folder that the changes were made on, as IdentifyFolder() gives it, if that is known.
  std::optional<std::string> origin();
  // Lets the lower backend show again at `path` and below.
  Expected<void> Discard(std::string_view path);

  // For an apply. Until the lock is released, others cannot make, remove or open a file to write.
  std::unique_lock<TaskMutex> Freeze() { return std::unique_lock(state_->unfrozen); }
  // Replaces the change's content by `text`, which is based on the lower file as it is now.
  Expected<void> Rebase(OverlayChange& change, std::string_view text);
  // Once `applied` are written below: reads from there again whatever does not differ.
  Expected<void> Settle(std::span<const OverlayChange> applied);

  Expected<Reached> Lookup(const Client& client, std::string_view path) override;
  Expected<StreamPtr> Open(const Client& client, std::string_view path, OpenMode mode) override;
  Expected<std::vector<DirEntry>> List(const Client& client, std::string_view path) override;
  std::unique_ptr<BackendDirectory> OpenDirectory(std::string_view path) override;
  std::unique_ptr<Backend> ForBurst() override;
  Expected<std::string> ReadLink(std::string_view path) override;
  Expected<std::shared_ptr<NamedPipe>> FindPipe(std::string_view path) override;
  Space Measure() override;
  Expected<void> MakePipe(std::string_view path, std::uint32_t mode) override;
  Expected<void> MakeDirectory(std::string_view path, std::uint32_t mode) override;
  Expected<void> RemoveFile(std::string_view path) override { return Remove(path, false); }
  Expected<void> RemoveDirectory(std::string_view path) override { return Remove(path, true); }
  Expected<void> Rename(std::string_view from, std::string_view to) override;
  Expected<void> Link(std::string_view from, std::string_view to) override;
  Expected<void> Symlink(std::string_view target, std::string_view path) override;
  Expected<void> SetAttributes(std::string_view path, const Attributes& attributes) override;

 private:
  static constexpr std::string_view kFiles = "files";
  static constexpr std::string_view kMarks = "marks";
  static constexpr std::string_view kBases = "bases";
  static constexpr std::string_view kMoves = "moves";
  static constexpr std::string_view kOrigin = "origin";

  class HeldDirectory;
  struct Found {
    Reached reached;
    bool in_upper;
  };
  using Locks = std::pair<std::unique_lock<TaskMutex>, std::unique_lock<TaskMutex>>;
  // Whether a base's text is kept. That is no use for a file which is only moved or removed.
  enum class KeepText : bool { kNo, kYes };

  // What an overlay shares with those for bursts.
  struct State {
    State(Overlay& overlay, const std::shared_ptr<StorageAccount>& storage,
          const OverlayTrees& trees);

    Overlay& original;  // Any thread may use its lower backend.
    const std::shared_ptr<RamBackend> upper;
    Shelf reads;  // For each path of the host, the FileVersion that was last read.
    Shelf texts;  // The latest texts that were read, by their checksums.
    Shelf reviews;
    LowerReaders readers;
    TaskMutex unfrozen;
    TaskMutex changing;  // Readers take no lock: each step of a change leaves a whole view.
    bool has_changes = true;
    std::uint64_t drafts = 0;
  };

  Overlay(BackendPtr lower, bool is_appliable, const std::shared_ptr<StorageAccount>& storage,
          const OverlayTrees& trees);
  Overlay(const Overlay& original, BackendPtr lower)
      : lower_(std::move(lower)), is_appliable_(original.is_appliable_), state_(original.state_) {}

  static std::string Upper(std::string_view path);
  static std::string MarkOf(std::string_view path) { return Below(kMarks, AsOneName(path)); }
  static std::string BaseOf(std::string_view path) { return Below(kBases, AsOneName(path)); }
  static std::string Below(std::string_view directory, std::string_view name);
  static std::string_view Parent(std::string_view path);

  // How far the upper tree leads. Unless that is `in_upper`, the lower backend may lead further.
  Expected<Found> LocateAbove(std::string_view path);
  // Whether only the lower backend has a say at `path` and below.
  bool IsUntouched(std::string_view path);
  // `parent` may be the lower directory that holds the last name.
  Expected<Found> Locate(std::string_view path, BackendDirectory* parent = nullptr);
  Expected<Found> Find(std::string_view path);
  bool IsMarked(std::string_view path) { return upper_->ReadLink(MarkOf(path)).has_value(); }
  bool HasCopy(std::string_view path);
  bool IsCovered(std::string_view path);
  Expected<std::optional<FileInfo>> LowerInfo(std::string_view path);
  Expected<std::vector<DirEntry>> ListLower(const Client& client, std::string_view path);
  Expected<StreamPtr> OpenToRead(const Client& client, std::string_view path, OpenMode mode);
  Locks BeginChange(std::initializer_list<std::string_view> paths);

  // The caller of all that follow, but for those that note a read, holds `changing_`.
  Expected<void> CopyUp(std::string_view path, KeepText keep = KeepText::kYes);
  // `path`, which was `lower`, has just got its copy.
  Expected<void> MoveReaders(std::string_view path, const FileInfo& lower);
  Expected<void> CopyUpTree(const std::string& path);
  Expected<void> CopyTo(const std::string& copy, std::string_view path, const FileInfo& info);
  Expected<void> PrepareNew(std::string_view path);
  Expected<void> CheckRemovable(std::string_view path, const FileInfo& info, bool as_directory);
  Expected<void> Remove(std::string_view path, bool as_directory);
  std::string NewDraft();

  // In bases.cc.
  Expected<void> NoteReadOfCopy(std::string_view path, OpenMode mode);
  // For a lower file that has just been opened. It returns `file`.
  Expected<StreamPtr> NoteRead(std::string_view path, const FileInfo& info, OpenMode mode,
                               StreamPtr file);
  void NoteRead(std::string_view path, const ObservedFile& file);
  std::optional<FileVersion> FindMark(std::string_view path);
  std::optional<std::string> ReadBase(std::string_view path);
  Expected<void> WriteBase(std::string_view path, std::string_view bytes);
  Expected<void> SetMark(std::string_view path, const ObservedFile& base);
  Expected<void> Mark(std::string_view path, KeepText keep);
  Expected<void> MarkAsLastRead(std::string_view path);
  void Unmark(std::string_view path);
  Expected<void> NoteMove(std::string_view from, std::string_view to, bool is_directory);

  // In changes.cc.
  std::map<std::string, std::optional<Inode>> Touched();
  Expected<std::vector<OverlayChange>> Compare();
  Expected<bool> Judge(OverlayChange& change);
  Expected<void> RemoveUpperTree(const std::string& path, bool is_directory);
  void ForgetOriginIfUnchanged();

  const BackendPtr lower_;
  const bool is_appliable_;
  const std::shared_ptr<State> state_;
  const std::shared_ptr<RamBackend>& upper_ = state_->upper;
  Shelf& reads_ = state_->reads;
  Shelf& texts_ = state_->texts;
  TaskMutex& changing_ = state_->changing;
};

// Tells a folder from one that has taken its place, also after a restart.
Expected<std::string> IdentifyFolder(int directory, const char* path = "");

// The bytes of a file, or the target of a link, below a change.
Expected<std::string> ReadBefore(Backend& lower, const OverlayChange& change);

}  // namespace shunt
