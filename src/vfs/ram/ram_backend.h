#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <vector>

#include "base/io/named_pipe.h"
#include "vfs/ram/lent_data.h"
#include "vfs/ram/ram.h"
#include "vfs/ram/unfinished_changes.h"

namespace shunt::ram {

using Entry = RamEntry;

// A name in a directory, and what it refers to if anything.
struct Slot {
  InodeNumber parent;
  std::string_view name;
  std::string_view path;
  std::optional<Entry> entry;
};

// What MakeRamBackend() gives. ram.cc has its tree of names, and open_file.cc its open files.
class Ram final : public RamBackend, public std::enable_shared_from_this<Ram> {
 public:
  Ram(const std::shared_ptr<StorageAccount>& storage, const RamTree& tree);
  RamTree Tree() override;
  std::uint64_t version() const override { return version_; }
  bool IsOpenForWriting(std::string_view path) override;
  void TrackLines() override { unfinished_ = std::make_unique<UnfinishedChanges>(inodes_, Tree()); }
  RamTree FinishedTree() override;
  void RelyOn(std::string_view path) override;
  Expected<Reached> Lookup(const Client& client, std::string_view path) override;
  Expected<StreamPtr> Open(const Client& client, std::string_view path, OpenMode mode) override;
  Expected<std::vector<DirEntry>> List(const Client& client, std::string_view path) override;
  std::unique_ptr<BackendDirectory> OpenDirectory(std::string_view path) override;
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
  class HeldDirectory;
  class OpenFile;

  struct OpenCount {
    std::size_t streams = 0;
    std::size_t writers = 0;
    bool unlinked = false;
  };

  const Inode& At(InodeNumber number) const { return *inodes_.Find(number); }
  RamTree CopyTree() const;
  Inode& EditInode(InodeNumber number);
  LentData* FindLent(InodeNumber number);
  Inode& EditTimes(InodeNumber number);
  FileInfo Describe(InodeNumber number, const Inode& inode);
  static Expected<InodeNumber> AsDirectory(Entry entry);
  Expected<Entry> Find(std::string_view path) const;
  Expected<InodeNumber> FindDirectory(std::string_view path) const;
  Expected<Slot> FindSlot(std::string_view path) const;
  Expected<Slot> FindFreeSlot(std::string_view path) const;
  Expected<StreamPtr> OpenEntry(Entry entry, OpenMode mode);
  bool EndsWithItsStream(InodeNumber number);
  void Close(InodeNumber number, bool was_writing);
  Expected<void> Resize(InodeNumber number, std::uint64_t size);
  Entry Create(const Slot& slot, FileType type, std::uint32_t mode);
  // The caller has taken the entry's storage.
  void Attach(const Slot& slot, Entry entry, FileTime now);
  void Detach(const Slot& slot, FileTime now);
  Expected<void> CheckRemovable(Entry entry, bool as_directory) const;
  Expected<void> Remove(std::string_view path, bool as_directory);
  void Unlink(const Slot& slot, FileTime now);
  void Destroy(InodeNumber number);

  const std::uint64_t device_;
  std::atomic<std::uint64_t> version_{0};

  std::shared_mutex mutex_;
  StorageShare storage_;
  CowMap<InodeNumber, Inode> inodes_;
  InodeNumber last_number_ = RamTree::kRoot;
  std::vector<InodeNumber> orphans_;  // Unlinked, but still open.
  std::map<InodeNumber, LentData> lent_;
  std::map<InodeNumber, std::weak_ptr<NamedPipe>> pipes_;  // Those that are open.
  std::unique_ptr<UnfinishedChanges> unfinished_;

  // Apart from the tree, so that opening a file to read changes nothing that a fork shares.
  std::mutex open_mutex_;
  std::map<InodeNumber, OpenCount> open_;
};

}  // namespace shunt::ram
