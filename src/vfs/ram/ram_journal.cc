#include "vfs/ram/ram_journal.h"

#include <tuple>

namespace shunt {
namespace {

auto Metadata(const Inode& inode) {
  return std::tuple(inode.type, inode.mode, inode.links, inode.accessed, inode.modified,
                    inode.changed, inode.data.size());
}

}  // namespace

void ReportChanges(const RamTree& before, const RamTree& after, RamJournal& journal) {
  const Inode nothing{};
  after.inodes.CompareWith(
      before.inodes, [&](InodeNumber number, const Inode* old, const Inode* now) {
        const Inode& from = old != nullptr ? *old : nothing;
        const Inode& to = now != nullptr ? *now : nothing;
        to.entries.CompareWith(
            from.entries, [&](const std::string& name, const RamEntry* was, const RamEntry* is) {
              if (was == nullptr || is == nullptr || *was != *is)
                journal.PutEntry(number, name, is);
            });
        to.data.CompareWith(from.data, [&](std::uint64_t offset, std::string_view bytes) {
          journal.PutPiece(number, offset, bytes);
        });
        if (now == nullptr) {
          journal.DropInode(number);
        } else if (old == nullptr || Metadata(from) != Metadata(to)) {
          journal.PutInode(number, to);
        }
      });
}

void RamLoader::AddInode(InodeNumber number, Inode inode, std::uint64_t size) {
  const bool has_known_type = inode.type <= FileType::kSymlink || inode.type == FileType::kPipe;
  is_sound_ = is_sound_ && has_known_type && tree_.inodes.Find(number) == nullptr;
  if (!is_sound_) return;
  inode.data.Resize(size, storage_);
  storage_.Take(number == RamTree::kRoot ? 0 : RamTree::kInodeCost);
  tree_.inodes.Insert(number, std::move(inode));
  tree_.last_number = std::max(tree_.last_number, number);
  names_.Insert(number, 0);
}

void RamLoader::AddEntry(InodeNumber parent, const std::string& name, InodeNumber child) {
  const Inode* directory = tree_.inodes.Find(parent);
  is_sound_ = is_sound_ && directory != nullptr && directory->is_directory() &&
              directory->entries.Find(name) == nullptr && tree_.inodes.Find(child) != nullptr &&
              !name.empty() && !name.contains('/') && name != "." && name != "..";
  if (!is_sound_) return;
  storage_.Take(RamTree::kEntryCost + name.size());
  const RamEntry entry{child, tree_.At(child).type};
  tree_.inodes.Edit(parent).entries.Insert(name, entry);
  ++names_.Edit(child);
}

bool RamLoader::Fits(InodeNumber number, std::uint64_t offset, std::size_t size) const {
  const Inode* file = tree_.inodes.Find(number);
  return file != nullptr && offset <= file->data.size() && size <= file->data.size() - offset;
}

void RamLoader::AddPiece(InodeNumber number, std::uint64_t offset, std::string_view bytes) {
  is_sound_ = is_sound_ && Fits(number, offset, bytes.size());
  if (is_sound_) tree_.inodes.Edit(number).data.Write(offset, bytes, storage_);
}

void RamLoader::AddPiece(InodeNumber number, std::uint64_t offset, StoredPiece piece) {
  is_sound_ = is_sound_ && Fits(number, offset, piece.size) &&
              tree_.inodes.Edit(number).data.AddStored(offset, std::move(piece), storage_);
}

std::optional<RamTree> RamLoader::Finish() {
  names_.ForEach([&](InodeNumber number, std::uint32_t names) {
    const Inode& inode = tree_.At(number);
    const std::uint32_t as_directory = number == RamTree::kRoot ? 0 : 1;
    is_sound_ = is_sound_ && names == (inode.is_directory() ? as_directory : inode.links);
  });
  const Inode* root = tree_.inodes.Find(RamTree::kRoot);
  if (!is_sound_ || root == nullptr || !root->is_directory()) return std::nullopt;
  tree_.bytes = storage_.bytes();
  return tree_;
}

}  // namespace shunt
