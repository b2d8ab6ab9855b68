#pragma once

#include "vfs/backend.h"
#include "vfs/file_system.h"
#include "vfs/gate.h"
#include "vfs/mount_table.h"

namespace shunt {

struct Resolved;
enum class LastLink : std::uint8_t;

// The mounts as one tree, seen through a gate. It is four pointers, and owns none of them; the
// streams that it opens may outlive it. Thread-safe.
class View final : public FileSystem {
 public:
  explicit View(const MountTable& mounts, Gate* gate = nullptr,
                const HistorySource* history = nullptr, Surroundings* surroundings = nullptr)
      : mounts_(mounts), gate_(gate), history_(history), surroundings_(surroundings) {}

  Expected<FileInfo> Stat(const Caller& caller, std::string_view path, Follow follow) override;
  Expected<StreamPtr> Open(const Caller& caller, std::string_view path, OpenMode mode) override;
  Expected<std::vector<DirEntry>> List(const Caller& caller, std::string_view path) override;
  Directory OpenDirectory(const Caller& caller, std::string_view path) override;
  Expected<std::string> ReadLink(const Caller& caller, std::string_view path) override;
  Expected<std::string> RealPath(const Caller& caller, std::string_view path) override;
  Expected<void> Access(const Caller& caller, std::string_view path, Permission wanted) override;
  std::vector<MountSpace> ListMounts() override;
  bool FollowMoves(std::uint64_t& seen, std::string& directory) override {
    return mounts_.moves()->Follow(seen, directory);
  }

  Expected<void> MakeDirectory(const Caller& caller, std::string_view path,
                               std::uint32_t mode) override;
  Expected<void> MakePipe(const Caller& caller, std::string_view path, std::uint32_t mode) override;
  Expected<void> RemoveFile(const Caller& caller, std::string_view path) override;
  Expected<void> RemoveDirectory(const Caller& caller, std::string_view path) override;
  Expected<void> Rename(const Caller& caller, std::string_view from, std::string_view to) override;
  Expected<void> Link(const Caller& caller, std::string_view from, std::string_view to) override;
  Expected<void> Symlink(const Caller& caller, std::string_view target,
                         std::string_view path) override;
  Expected<void> SetAttributes(const Caller& caller, std::string_view path,
                               const Attributes& attributes, Follow follow) override;

 private:
  Client ClientOf(const Caller& caller) const { return {caller.fds, history_}; }
  Surroundings* SurroundingsOf(const Caller& caller) const {
    return caller.surroundings != nullptr ? caller.surroundings : surroundings_;
  }
  Expected<Resolved> Resolve(const Caller& caller, std::string_view path, LastLink last) const;
  Expected<void> Admit(const Caller& caller, FileOp op, const Resolved& file) const;
  Expected<Resolved> ResolveAdmitted(const Caller& caller, FileOp op, std::string_view path,
                                     LastLink last) const;
  Expected<void> Report(Expected<void> outcome, FileOp op, const Resolved& file) const;

  Expected<void> CheckParentWritable(const Resolved& file) const;
  Expected<void> PrepareNewEntry(const Resolved& file) const;
  FileInfo VisibleInfo(const Caller& caller, const Resolved& file) const;
  Expected<std::vector<DirEntry>> ListPassage(const Caller& caller, const Resolved& file) const;
  void AddPinnedEntries(const Caller& caller, std::string_view directory,
                        std::vector<DirEntry>& entries) const;

  const MountTable& mounts_;
  Gate* const gate_;
  const HistorySource* const history_;
  Surroundings* const surroundings_;
};

}  // namespace shunt
