#include "vfs/ram/ram.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/tasks/budget.h"
#include "base/text/path.h"
#include "vfs/mount_types.h"
#include "vfs/ram/ram_backend.h"

namespace shunt {
namespace ram {

constexpr InodeNumber kRoot = RamTree::kRoot;
constexpr std::size_t kInodeCost = RamTree::kInodeCost;
constexpr std::size_t kEntryCost = RamTree::kEntryCost;
constexpr std::uint64_t kLeastLinkWithBlock = 60;  // As on ext4.

class Ram::HeldDirectory final : public BackendDirectory {
 public:
  HeldDirectory(Ram& ram, std::string_view path, InodeNumber number)
      : ram_(ram), path_(path), number_(number) {}

  Expected<FileInfo> Stat(std::string_view name) override {
    const std::shared_lock lock(ram_.mutex_);
    const Entry entry = SHUNT_TRY(Find(name));
    return ram_.Describe(entry.number, ram_.At(entry.number));
  }
  Expected<StreamPtr> OpenToRead(std::string_view name, OpenMode mode) override {
    const std::shared_lock lock(ram_.mutex_);
    const Entry entry = SHUNT_TRY(Find(name));
    if ((ram_.At(entry.number).mode & S_IRUSR) == 0) return Fail(EACCES);
    return ram_.OpenEntry(entry, mode);
  }
  bool IsInPlace() override {
    const Expected<Reached> there = ram_.Lookup({}, path_);
    return there->length == path_.size() && there->info.inode == number_;
  }

 private:
  Expected<Entry> Find(std::string_view name) const {
    const Inode* directory = ram_.inodes_.Find(number_);
    const Entry* entry = directory != nullptr && directory->is_searchable()
                             ? directory->entries.Find(name)
                             : nullptr;
    return entry != nullptr ? Expected<Entry>(*entry) : Fail(ENOENT);
  }

  Ram& ram_;
  const std::string path_;
  const InodeNumber number_;
};

Ram::Ram(const std::shared_ptr<StorageAccount>& storage, const RamTree& tree)
    : device_(storage->NewDevice()),
      storage_(storage, tree.bytes),
      inodes_(tree.inodes),
      last_number_(tree.last_number) {
  if (!inodes_.empty()) return;
  const FileTime now = FileTime::Now();
  inodes_.Insert(kRoot, {FileType::kDirectory, 0755, 2, now, now, now});
}

RamTree Ram::Tree() {
  const std::shared_lock lock(mutex_);
  return CopyTree();
}

RamTree Ram::FinishedTree() {
  if (unfinished_ == nullptr) return Tree();
  const std::lock_guard lock(mutex_);
  for (const auto& [number, lent] : lent_) {
    if (lent.is_writable) unfinished_->NoteInodeIfNew(number);
  }
  return unfinished_->Finished(CopyTree());
}

void Ram::RelyOn(std::string_view path) {
  if (unfinished_ == nullptr) return;
  const std::lock_guard lock(mutex_);
  unfinished_->RelyOn(path);
}

Expected<Reached> Ram::Lookup(const Client& /*client*/, std::string_view path) {
  const std::shared_lock lock(mutex_);
  InodeNumber number = kRoot;
  const Inode* inode = &At(number);
  std::size_t length = 0;
  for (std::string_view rest = path; !rest.empty() && inode->is_searchable();) {
    const Entry* entry = inode->entries.Find(TakeComponent(rest));
    if (entry == nullptr) break;
    number = entry->number;
    inode = &At(number);
    length = path.size() - rest.size();
  }
  return Reached{length, Describe(number, *inode)};
}

Expected<StreamPtr> Ram::Open(const Client& /*client*/, std::string_view path, OpenMode mode) {
  if (mode.write || mode.truncate) RelyOn(path);
  if (!mode.create && !mode.truncate) {
    const std::shared_lock lock(mutex_);
    return OpenEntry(SHUNT_TRY(Find(path)), mode);
  }
  const std::lock_guard lock(mutex_);
  const Slot slot = SHUNT_TRY(FindSlot(path));
  if (!slot.entry) {
    if (!mode.create) return Fail(ENOENT);
    return OpenEntry(Create(slot, FileType::kRegular, mode.permissions), mode);
  }
  if (mode.create && mode.exclusive) return Fail(EEXIST);
  if (mode.truncate && slot.entry->type == FileType::kRegular)
    SHUNT_TRY(Resize(slot.entry->number, 0));
  return OpenEntry(*slot.entry, mode);
}

Expected<std::vector<DirEntry>> Ram::List(const Client& /*client*/, std::string_view path) {
  CowMap<std::string, Entry> entries;
  {
    const std::shared_lock lock(mutex_);
    entries = At(SHUNT_TRY(FindDirectory(path))).entries;
  }
  std::vector<DirEntry> listing;
  entries.ForEach([&](const std::string& name, const Entry& entry) {
    listing.push_back({name, entry.type, entry.number});
  });
  return listing;
}

std::unique_ptr<BackendDirectory> Ram::OpenDirectory(std::string_view path) {
  const std::shared_lock lock(mutex_);
  const Expected<InodeNumber> number = FindDirectory(path);
  return number ? std::make_unique<HeldDirectory>(*this, path, *number) : nullptr;
}

Expected<std::string> Ram::ReadLink(std::string_view path) {
  const std::shared_lock lock(mutex_);
  const Entry entry = SHUNT_TRY(Find(path));
  if (entry.type != FileType::kSymlink) return Fail(EINVAL);
  return std::string(At(entry.number).data.Read(0).bytes);
}

Expected<std::shared_ptr<NamedPipe>> Ram::FindPipe(std::string_view path) {
  const std::lock_guard lock(mutex_);
  const InodeNumber number = SHUNT_TRY(Find(path)).number;
  if (std::shared_ptr<NamedPipe> open = pipes_[number].lock()) return open;
  std::erase_if(pipes_, [](const auto& pipe) { return pipe.second.expired(); });
  std::shared_ptr<NamedPipe> made = SHUNT_TRY(NamedPipe::Make());
  pipes_[number] = made;
  return made;
}

Space Ram::Measure() {
  const StorageAccount& account = storage_.account();
  const std::size_t used = account.used();
  return {"ram", account.limit(), used, account.limit() - std::min(used, account.limit())};
}

Expected<void> Ram::MakePipe(std::string_view path, std::uint32_t mode) {
  const std::lock_guard lock(mutex_);
  Create(SHUNT_TRY(FindFreeSlot(path)), FileType::kPipe, mode);
  return {};
}

Expected<void> Ram::MakeDirectory(std::string_view path, std::uint32_t mode) {
  const std::lock_guard lock(mutex_);
  const Slot slot = SHUNT_TRY(FindFreeSlot(path));
  Create(slot, FileType::kDirectory, mode | (At(slot.parent).mode & 02000));
  return {};
}

Expected<void> Ram::Rename(std::string_view from, std::string_view to) {
  const std::lock_guard lock(mutex_);
  const Slot source = SHUNT_TRY(FindSlot(from));
  const Slot target = SHUNT_TRY(FindSlot(to));
  if (!source.entry) return Fail(ENOENT);
  if (target.entry && target.entry->number == source.entry->number) return {};
  if (to.starts_with(from) && to[from.size()] == '/') return Fail(EINVAL);
  if (target.entry) {
    SHUNT_TRY(CheckRemovable(*target.entry, source.entry->type == FileType::kDirectory));
  }
  storage_.Take(kEntryCost + target.name.size());
  const FileTime now = FileTime::Now();
  if (target.entry) Unlink(target, now);
  Detach(source, now);
  Attach(target, *source.entry, now);
  inodes_.Edit(source.entry->number).changed = now;
  return {};
}

Expected<void> Ram::Link(std::string_view from, std::string_view to) {
  const std::lock_guard lock(mutex_);
  const Entry entry = SHUNT_TRY(Find(from));
  const Slot slot = SHUNT_TRY(FindFreeSlot(to));
  if (entry.type == FileType::kDirectory) return Fail(EPERM);
  storage_.Take(kEntryCost + slot.name.size());
  const FileTime now = FileTime::Now();
  Attach(slot, entry, now);
  Inode& inode = inodes_.Edit(entry.number);
  ++inode.links;
  inode.changed = now;
  return {};
}

Expected<void> Ram::Symlink(std::string_view target, std::string_view path) {
  const std::lock_guard lock(mutex_);
  const Slot slot = SHUNT_TRY(FindFreeSlot(path));
  FileData data;
  data.Write(0, target, storage_);
  try {
    inodes_.Edit(Create(slot, FileType::kSymlink, 0777).number).data = data;
  } catch (const BudgetEnded&) {
    storage_.Give(data.stored());
    throw;
  }
  return {};
}

Expected<void> Ram::SetAttributes(std::string_view path, const Attributes& attributes) {
  RelyOn(path);
  const std::lock_guard lock(mutex_);
  Inode& inode = EditTimes(SHUNT_TRY(Find(path)).number);
  if (attributes.mode) {
    if (inode.type == FileType::kSymlink) return Fail(ELOOP);
    inode.mode = *attributes.mode & 07777;
    ++version_;
  }
  inode.SetTimes(attributes);
  return {};
}

RamTree Ram::CopyTree() const {
  RamTree tree{inodes_, last_number_, storage_.bytes()};
  for (const auto& [number, lent] : lent_) {
    if (!lent.is_writable) continue;
    StorageShare growth(std::make_shared<StorageAccount>(SIZE_MAX), tree.bytes - lent.charged());
    lent.CopyTo(tree.inodes.Edit(number), growth);
    tree.bytes = growth.bytes();
  }
  for (const InodeNumber orphan : orphans_) {
    tree.bytes -= kInodeCost + tree.At(orphan).data.stored();
    tree.inodes.Erase(orphan);
  }
  return tree;
}

Inode& Ram::EditInode(InodeNumber number) {
  if (unfinished_ != nullptr) unfinished_->NoteInode(number);
  return inodes_.Edit(number);
}

LentData* Ram::FindLent(InodeNumber number) {
  const auto found = lent_.find(number);
  return found != lent_.end() ? &found->second : nullptr;
}

Inode& Ram::EditTimes(InodeNumber number) {
  Inode& inode = EditInode(number);
  if (LentData* lent = FindLent(number)) lent->SettleTimes(inode);
  return inode;
}

FileInfo Ram::Describe(InodeNumber number, const Inode& inode) {
  const std::uint64_t size = inode.is_directory() ? RamTree::kBlockSize : inode.data.size();
  const std::uint64_t used = inode.type == FileType::kRegular
                                 ? std::min<std::uint64_t>(size, inode.data.stored())
                             : inode.is_directory() || size >= kLeastLinkWithBlock ? size
                                                                                   : 0;
  FileInfo info{.type = inode.type,
                .mode = inode.mode,
                .links = inode.links,
                .size = size,
                .blocks = RamTree::BlocksFor(used),
                .device = device_,
                .inode = number,
                .accessed = inode.accessed,
                .modified = inode.modified,
                .changed = inode.changed};
  if (const LentData* lent = FindLent(number)) lent->Describe(info);
  return info;
}

Expected<InodeNumber> Ram::AsDirectory(Entry entry) {
  if (entry.type == FileType::kDirectory) return entry.number;
  return Fail(entry.type == FileType::kSymlink ? ELOOP : ENOTDIR);
}

Expected<Entry> Ram::Find(std::string_view path) const {
  Entry entry{kRoot, FileType::kDirectory};
  while (!path.empty()) {
    const Entry* next = At(SHUNT_TRY(AsDirectory(entry))).entries.Find(TakeComponent(path));
    if (next == nullptr) return Fail(ENOENT);
    entry = *next;
  }
  return entry;
}

Expected<InodeNumber> Ram::FindDirectory(std::string_view path) const {
  return AsDirectory(SHUNT_TRY(Find(path)));
}

Expected<Slot> Ram::FindSlot(std::string_view path) const {
  if (path.empty()) return Fail(EBUSY);
  const std::size_t start = path.rfind('/') + 1;
  Slot slot{SHUNT_TRY(FindDirectory(path.substr(0, start == 0 ? 0 : start - 1))),
            path.substr(start), path};
  if (const Entry* entry = At(slot.parent).entries.Find(slot.name)) slot.entry = *entry;
  return slot;
}

Expected<Slot> Ram::FindFreeSlot(std::string_view path) const {
  Expected<Slot> slot = FindSlot(path);
  if (slot && slot->entry) return Fail(EEXIST);
  return slot;
}

Expected<void> Ram::Resize(InodeNumber number, std::uint64_t size) {
  if (LentData* lent = FindLent(number)) {
    lent->is_writable = true;
    SHUNT_TRY(lent->file().Resize(size));
  }
  Inode& inode = EditTimes(number);
  inode.data.Resize(size, storage_);
  inode.Touch(FileTime::Now());
  return {};
}

Entry Ram::Create(const Slot& slot, FileType type, std::uint32_t mode) {
  storage_.Take(kInodeCost + kEntryCost + slot.name.size());
  const FileTime now = FileTime::Now();
  const Entry entry{++last_number_, type};
  inodes_.Insert(entry.number, {type, mode, type == FileType::kDirectory ? 2U : 1U, now, now, now});
  Attach(slot, entry, now);
  return entry;
}

void Ram::Attach(const Slot& slot, Entry entry, FileTime now) {
  if (unfinished_ != nullptr) unfinished_->NoteEntry(slot.path, slot.parent, entry.number);
  ++version_;
  Inode& parent = inodes_.Edit(slot.parent);
  parent.entries.Insert(std::string(slot.name), entry);
  if (entry.type == FileType::kDirectory) ++parent.links;
  parent.Touch(now);
}

void Ram::Detach(const Slot& slot, FileTime now) {
  if (unfinished_ != nullptr) unfinished_->NoteEntry(slot.path, slot.parent, slot.entry->number);
  ++version_;
  Inode& parent = inodes_.Edit(slot.parent);
  parent.entries.Erase(slot.name);
  if (slot.entry->type == FileType::kDirectory) --parent.links;
  parent.Touch(now);
  storage_.Give(kEntryCost + slot.name.size());
}

Expected<void> Ram::CheckRemovable(Entry entry, bool as_directory) const {
  const bool is_directory = entry.type == FileType::kDirectory;
  if (is_directory != as_directory) return Fail(is_directory ? EISDIR : ENOTDIR);
  if (!At(entry.number).entries.empty()) return Fail(ENOTEMPTY);
  return {};
}

Expected<void> Ram::Remove(std::string_view path, bool as_directory) {
  const std::lock_guard lock(mutex_);
  const Slot slot = SHUNT_TRY(FindSlot(path));
  if (!slot.entry) return Fail(ENOENT);
  SHUNT_TRY(CheckRemovable(*slot.entry, as_directory));
  Unlink(slot, FileTime::Now());
  return {};
}

void Ram::Unlink(const Slot& slot, FileTime now) {
  Detach(slot, now);
  const InodeNumber number = slot.entry->number;
  Inode& inode = inodes_.Edit(number);
  inode.changed = now;
  if (--inode.links > 0 && !inode.is_directory()) return;
  const std::lock_guard lock(open_mutex_);
  if (const auto open = open_.find(number); open != open_.end()) {
    open->second.unlinked = true;
    orphans_.push_back(number);
  } else {
    Destroy(number);
  }
}

void Ram::Destroy(InodeNumber number) {
  storage_.Give(kInodeCost + At(number).data.stored());
  inodes_.Erase(number);
}

}  // namespace ram

std::shared_ptr<RamBackend> MakeRamBackend(const std::shared_ptr<StorageAccount>& storage,
                                           const RamTree& tree) {
  return std::make_shared<ram::Ram>(storage, tree);
}

MountType RamMountType() { return {"ram", {}, MountStorage::kRam}; }

}  // namespace shunt
