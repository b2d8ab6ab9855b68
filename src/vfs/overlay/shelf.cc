#include "vfs/overlay/shelf.h"

#include <algorithm>

#include "base/scope_exit.h"

namespace shunt {

std::string AsOneName(std::string_view path) {
  std::string name(path);
  std::ranges::replace(name, '/', '\0');
  return name;
}

Shelf::Shelf(std::size_t most_bytes, const RamTree& tree)
    : most_bytes_(most_bytes),
      storage_(std::make_shared<StorageAccount>(SIZE_MAX)),
      files_(MakeRamBackend(storage_, tree)) {}

RamTree Shelf::Tree() const {
  const std::lock_guard lock(mutex_);
  return files_->Tree();
}

std::optional<std::string> Shelf::Get(std::string_view name) const {
  const RamTree tree = Tree();
  const RamEntry* entry = tree.At(RamTree::kRoot).entries.Find(AsOneName(name));
  return entry != nullptr ? std::optional(tree.At(entry->number).data.ReadAll()) : std::nullopt;
}

void Shelf::Put(std::string_view name, std::string_view bytes) {
  const std::string file = AsOneName(name);
  const std::lock_guard lock(mutex_);
  if (storage_->used() > most_bytes_) DropOlderHalf();
  bool is_whole = false;
  const ScopeExit undo([&] {
    if (!is_whole) std::ignore = files_->RemoveFile(file);
  });
  files_->Open({}, file, kOpenWrite).value()->Write(bytes);
  is_whole = true;
}

void Shelf::DropOlderHalf() {
  const RamTree tree = files_->Tree();
  std::vector<std::pair<FileTime, std::string>> names;
  tree.At(RamTree::kRoot).entries.ForEach([&](const std::string& name, const RamEntry& entry) {
    names.emplace_back(tree.At(entry.number).modified, name);
  });
  std::ranges::sort(names);
  for (const auto& [time, name] : names) {
    if (storage_->used() > most_bytes_ / 2) std::ignore = files_->RemoveFile(name);
  }
}

}  // namespace shunt
