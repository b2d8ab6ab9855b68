#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "vfs/ram/ram_tree.h"

// A RAM tree as records, to store it and to load it again.

namespace shunt {

// Receives the records. One task uses it at a time.
class RamJournal {
 public:
  // Its data and entries come separately.
  virtual void PutInode(InodeNumber number, const Inode& inode) = 0;
  virtual void DropInode(InodeNumber number) = 0;
  // With no child, the name is gone.
  virtual void PutEntry(InodeNumber parent, const std::string& name, const RamEntry* child) = 0;
  // With no bytes, the piece that began at `offset` is gone.
  virtual void PutPiece(InodeNumber number, std::uint64_t offset, std::string_view bytes) = 0;

 protected:
  ~RamJournal() = default;
};

// Tells what turns `before` into `after`. What they share takes no time.
void ReportChanges(const RamTree& before, const RamTree& after, RamJournal& journal);

// Takes the inodes first. A record that does not fit in makes Finish() fail.
// One task uses it at a time.
class RamLoader {
 public:
  void AddInode(InodeNumber number, Inode inode, std::uint64_t size);
  void AddEntry(InodeNumber parent, const std::string& name, InodeNumber child);
  void AddPiece(InodeNumber number, std::uint64_t offset, std::string_view bytes);
  void AddPiece(InodeNumber number, std::uint64_t offset, StoredPiece piece);
  std::optional<RamTree> Finish();

 private:
  bool Fits(InodeNumber number, std::uint64_t offset, std::size_t size) const;

  RamTree tree_;
  StorageShare storage_{std::make_shared<StorageAccount>(SIZE_MAX)};
  CowMap<InodeNumber, std::uint32_t> names_;  // How many entries lead to each inode.
  bool is_sound_ = true;
};

}  // namespace shunt
