#include "vfs/overlay/shelf.h"

#include <algorithm>

#include "base/scope_exit.h"

namespace shunt {
namespace {

constexpr std::size_t kBytesPerEntry = 128;  // For finding it.

}  // namespace

std::string AsOneName(std::string_view path) {
  std::string name(path);
  std::ranges::replace(name, '/', '\0');
  return name;
}

Shelf::Block::Entry Shelf::Block::Add(std::string_view name, std::string_view bytes) {
  const auto keep = [this](std::string_view text) {
    char* const place = start_ + std::exchange(used_, used_ + text.size());
    return std::string_view(place, text.copy(place, text.size()));
  };
  return entries_.emplace_back(keep(name), keep(bytes));
}

Shelf::Shelf(std::size_t most_bytes, const RamTree& tree)
    : most_bytes_(most_bytes),
      storage_(std::make_shared<StorageAccount>(SIZE_MAX)),
      files_(MakeRamBackend(storage_, tree)),
      has_files_(!tree.inodes.empty()) {}

RamTree Shelf::Tree() {
  const std::lock_guard lock(mutex_);
  for (; !blocks_.empty(); DropOldestBlock()) {
    has_files_ = true;
    for (const auto& [name, bytes] : blocks_.front().entries()) {
      const std::string file = AsOneName(name);
      bool is_whole = false;
      const ScopeExit undo([&] {
        if (!is_whole) std::ignore = files_->RemoveFile(file);
      });
      files_->Open({}, file, kOpenWrite).value()->Write(bytes);
      is_whole = true;
    }
  }
  return files_->Tree();
}

std::optional<std::string> Shelf::Get(std::string_view name) const {
  std::unique_lock lock(mutex_);
  if (const auto known = latest_in_blocks_.find(name); known != latest_in_blocks_.end())
    return std::string(known->second);
  if (!has_files_) return std::nullopt;
  const RamTree tree = files_->Tree();
  lock.unlock();
  const RamEntry* entry = tree.At(RamTree::kRoot).entries.Find(AsOneName(name));
  return entry != nullptr ? std::optional(tree.At(entry->number).data.ReadAll()) : std::nullopt;
}

void Shelf::Put(std::string_view name, std::string_view bytes) {
  constexpr std::size_t kSmallestBlock = 1 << 10;
  constexpr std::size_t kBeforeHugePages = 256 << 10;
  const std::size_t size = name.size() + bytes.size();
  const std::lock_guard lock(mutex_);
  // One that is put time and again must not push the others out.
  const auto known = latest_in_blocks_.find(name);
  if (known != latest_in_blocks_.end() && known->second == bytes &&
      blocks_.back().Holds(known->first))
    return;
  // Its key may lie in a block that goes first.
  if (known != latest_in_blocks_.end()) latest_in_blocks_.erase(known);
  if (storage_->used() + bytes_in_blocks_ > most_bytes_) MakeRoom();
  if (blocks_.empty() || blocks_.back().room() < size) {
    const std::size_t usual = bytes_in_blocks_ < kBeforeHugePages
                                  ? std::max(bytes_in_blocks_, kSmallestBlock)
                                  : std::min(kHugePage, most_bytes_ / 8);
    bytes_in_blocks_ += blocks_.emplace_back(std::max(size, usual)).capacity();
  }
  latest_in_blocks_.insert(blocks_.back().Add(name, bytes));
  bytes_in_blocks_ += kBytesPerEntry;
}

void Shelf::DropOldestBlock() {
  const Block& block = blocks_.front();
  for (const auto& [name, bytes] : block.entries()) {
    const auto known = latest_in_blocks_.find(name);
    if (known != latest_in_blocks_.end() && known->first.data() == name.data())
      latest_in_blocks_.erase(known);
  }
  bytes_in_blocks_ -= block.capacity() + block.entries().size() * kBytesPerEntry;
  blocks_.pop_front();
}

// All files go before any block does, so no entry leaves an older one of its name behind.
void Shelf::MakeRoom() {
  const RamTree tree = files_->Tree();
  std::vector<std::pair<FileTime, std::string>> names;
  tree.At(RamTree::kRoot).entries.ForEach([&](const std::string& name, const RamEntry& entry) {
    names.emplace_back(tree.At(entry.number).modified, name);
  });
  std::ranges::sort(names);
  const auto holds_more = [this](std::size_t bytes) {
    return storage_->used() + bytes_in_blocks_ > bytes;
  };
  for (const auto& [time, name] : names) {
    if (holds_more(most_bytes_ / 2)) std::ignore = files_->RemoveFile(name);
  }
  while (blocks_.size() > 1 && holds_more(most_bytes_)) DropOldestBlock();
}

}  // namespace shunt
