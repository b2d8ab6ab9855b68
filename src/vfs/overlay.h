#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/wait.h"
#include "vfs/ram.h"

namespace shunt {

// How one path of an overlay differs from the backend below.
struct OverlayChange {
  std::string path;
  std::optional<FileInfo> before;  // As it is below, now.
  std::optional<Inode> after;
  bool conflicts = false;  // It has changed below since the overlay first changed it.
};

// A backend that reads through to another, and keeps every change in RAM.
//
// One RAM tree holds both what was changed, under "files", and a mark for each lower path that is
// replaced or removed, under "marks". So a snapshot or a save always sees the two together. A mark
// is a link whose target describes the lower file as it was, which tells conflicts later.
class Overlay final : public Backend {
 public:
  // `tree` is empty, or comes from Tree().
  Overlay(BackendPtr lower, const std::shared_ptr<StorageAccount>& storage, const RamTree& tree);

  static bool Accepts(const RamTree& tree);

  RamTree Tree();
  Backend& lower() { return *lower_; }

  // Sorted by path. These three are in overlay_changes.cc.
  Result<std::vector<OverlayChange>> Changes();
  // Writes these of Changes() to the lower backend. Returns a message for each that it left.
  Result<std::vector<std::string>> Apply(const std::vector<OverlayChange>& changes);
  // Lets the lower backend show again at `path` and below.
  Result<void> Discard(std::string_view path);

  Result<Reached> Lookup(const Client& client, std::string_view path) override;
  Result<StreamPtr> Open(const Client& client, std::string_view path, OpenMode mode) override;
  Result<std::vector<DirEntry>> List(const Client& client, std::string_view path) override;
  Result<std::string> ReadLink(std::string_view path) override;
  Result<void> MakeDirectory(std::string_view path, std::uint32_t mode) override;
  Result<void> RemoveFile(std::string_view path) override { return Remove(path, false); }
  Result<void> RemoveDirectory(std::string_view path) override { return Remove(path, true); }
  Result<void> Rename(std::string_view from, std::string_view to) override;
  Result<void> Link(std::string_view from, std::string_view to) override;
  Result<void> Symlink(std::string_view target, std::string_view path) override;
  Result<void> SetAttributes(std::string_view path, const Attributes& attributes) override;

 private:
  static constexpr std::string_view kFiles = "files";
  static constexpr std::string_view kMarks = "marks";

  struct Found {
    Reached reached;
    bool in_upper;
  };

  static std::string Upper(std::string_view path);
  static std::string MarkOf(std::string_view path);
  static std::string Fingerprint(const FileInfo& info);
  static std::string Below(std::string_view directory, std::string_view name);
  static std::string_view Parent(std::string_view path);

  Result<Found> Locate(std::string_view path, const Client& client = {});
  Result<Found> Find(std::string_view path);
  bool IsMarked(std::string_view path) { return upper_->ReadLink(MarkOf(path)).has_value(); }
  bool IsCovered(std::string_view path);
  Result<std::optional<FileInfo>> LowerInfo(std::string_view path);

  // The caller of these holds `changing_`.
  Result<void> Mark(std::string_view path);
  Result<void> CopyUp(std::string_view path);
  Result<void> CopyUpTree(const std::string& path);
  Result<void> CopyTo(const std::string& copy, std::string_view path, const FileInfo& info);
  Result<void> PrepareNew(std::string_view path);
  Result<void> CheckRemovable(std::string_view path, const FileInfo& info, bool as_directory);
  Result<void> Forget(std::string_view path);
  Result<void> RemoveUpperTree(const std::string& path, bool is_directory);
  Result<std::vector<OverlayChange>> Compare();

  Result<void> Remove(std::string_view path, bool as_directory);

  const BackendPtr lower_;
  const std::shared_ptr<RamBackend> upper_;
  TaskMutex changing_;  // Readers take no lock: each step of a change leaves a whole view.
};

// The bytes of a file, or the target of a link, on either side of a change.
Result<std::string> ReadBefore(Backend& lower, const OverlayChange& change);
std::string ReadAfter(const OverlayChange& change);

}  // namespace shunt
