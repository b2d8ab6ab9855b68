#include "vfs/ram/unfinished_changes.h"

#include <algorithm>

#include "base/tasks/task.h"
#include "base/text/path.h"

namespace shunt {
namespace {

const Budget* CurrentLine() {
  const Task* task = Task::Current();
  return task != nullptr ? &task->budget().line() : nullptr;
}

bool HasFinished(const std::weak_ptr<const Budget>& weak) {
  const std::shared_ptr<const Budget> line = weak.lock();
  return line == nullptr || line->is_finished() || line.get() == CurrentLine();
}

const RamEntry* FindEntry(const UnfinishedChanges::Inodes& inodes, InodeNumber parent,
                          std::string_view name) {
  const Inode* directory = inodes.Find(parent);
  return directory != nullptr ? directory->entries.Find(name) : nullptr;
}

}  // namespace

UnfinishedChanges::Change& UnfinishedChanges::Claim(const Part& part) {
  Change& change = changes_[part];
  const Budget* line = CurrentLine();
  if (std::ranges::none_of(change.lines, [&](const auto& one) { return one.lock().get() == line; }))
    change.lines.push_back(line != nullptr ? line->weak_from_this()
                                           : std::weak_ptr<const Budget>());
  return change;
}

void UnfinishedChanges::NoteInodeIfNew(InodeNumber number) {
  if (!changes_.contains({number, {}})) NoteInode(number);
}

void UnfinishedChanges::NoteEntry(std::string_view path, InodeNumber parent, InodeNumber child) {
  constexpr std::size_t kSlack = 1024;
  if (changes_.size() > 2 * size_after_forgetting_ + kSlack) ForgetPassingParts();
  const Part entry{parent, BaseName(path)};
  const Part inode{child, {}};
  Claim(inode).needs.insert(entry);
  std::set<Part>& needs = Claim(entry).needs;
  needs.insert(inode);
  for (Part& above : ChangedAlong(path.substr(0, path.rfind('/') + 1)))
    needs.insert(std::move(above));
}

void UnfinishedChanges::RelyOn(std::string_view path) {
  for (const Part& part : ChangedAlong(path)) Claim(part);
}

std::vector<UnfinishedChanges::Part> UnfinishedChanges::ChangedAlong(std::string_view path) const {
  std::vector<Part> parts;
  InodeNumber directory = RamTree::kRoot;
  for (std::string_view name; !(name = TakeComponent(path)).empty();) {
    if (Part part{directory, name}; changes_.contains(part)) parts.push_back(std::move(part));
    const RamEntry* entry = FindEntry(live_, directory, name);
    if (entry == nullptr) break;
    directory = entry->number;
  }
  return parts;
}

// Temporary files would otherwise fill the memory of a long line.
void UnfinishedChanges::ForgetPassingParts() {
  const auto is_in = [](const Inodes& inodes, const Part& part) {
    return part.second.empty() ? inodes.Find(part.first) != nullptr
                               : FindEntry(inodes, part.first, part.second) != nullptr;
  };
  std::erase_if(changes_, [&](const auto& change) {
    return !is_in(live_, change.first) && !is_in(finished_.inodes, change.first);
  });
  for (auto& [part, change] : changes_)
    std::erase_if(change.needs, [this](const Part& needed) { return !changes_.contains(needed); });
  size_after_forgetting_ = changes_.size();
}

std::set<UnfinishedChanges::Part> UnfinishedChanges::FindDue(const RamTree& now) const {
  std::vector<Part> waiting;
  for (const auto& [part, change] : changes_) {
    if (std::ranges::any_of(change.lines, HasFinished)) waiting.push_back(part);
  }
  std::set<Part> due;
  while (!waiting.empty()) {
    const auto found = changes_.find(waiting.back());
    waiting.pop_back();
    if (found == changes_.end() || !due.insert(found->first).second) continue;
    const auto& [part, change] = *found;
    waiting.insert(waiting.end(), change.needs.begin(), change.needs.end());
    // A directory can only go with all that was in it.
    const Inode* old = part.second.empty() ? finished_.inodes.Find(part.first) : nullptr;
    if (old == nullptr || now.inodes.Find(part.first) != nullptr) continue;
    old->entries.ForEach([&, number = part.first](const std::string& name, const RamEntry&) {
      waiting.emplace_back(number, name);
    });
  }
  return due;
}

RamTree UnfinishedChanges::Finished(const RamTree& now) {
  const std::set<Part> due = FindDue(now);
  if (due.size() == changes_.size()) {
    changes_.clear();
    return finished_ = now;
  }
  for (const auto& [number, name] : due) {
    if (const Inode* inode = name.empty() ? now.inodes.Find(number) : nullptr)
      CopyInode(number, *inode);
  }
  for (const Part& part : due) {
    if (!part.second.empty()) CopyEntry(part, now);
    changes_.erase(part);
  }
  for (const auto& [number, name] : due) {
    const Inode* old = name.empty() ? finished_.inodes.Find(number) : nullptr;
    if (old == nullptr || now.inodes.Find(number) != nullptr) continue;
    finished_.bytes -= RamTree::kInodeCost + old->data.stored();
    finished_.inodes.Erase(number);
  }
  finished_.last_number = now.last_number;
  return finished_;
}

// A directory's entries, and the links that they give it, are parts of their own.
void UnfinishedChanges::CopyInode(InodeNumber number, const Inode& inode) {
  if (finished_.inodes.Find(number) == nullptr) {
    finished_.inodes.Insert(number, {.type = inode.type, .links = 2});
    finished_.bytes += RamTree::kInodeCost;
  }
  Inode& copy = finished_.inodes.Edit(number);
  finished_.bytes += inode.data.stored() - copy.data.stored();
  Inode old = std::exchange(copy, inode);
  if (!inode.is_directory()) return;
  copy.entries = std::move(old.entries);
  copy.links = old.links;
}

void UnfinishedChanges::CopyEntry(const Part& part, const RamTree& now) {
  const auto& [number, name] = part;
  if (finished_.inodes.Find(number) == nullptr) return;  // It came and went.
  Inode& directory = finished_.inodes.Edit(number);
  if (const RamEntry* old = directory.entries.Find(name)) {
    directory.links -= old->type == FileType::kDirectory ? 1 : 0;
    directory.entries.Erase(name);
    finished_.bytes -= RamTree::kEntryCost + name.size();
  }
  if (const RamEntry* entry = FindEntry(now.inodes, number, name)) {
    directory.links += entry->type == FileType::kDirectory ? 1 : 0;
    directory.entries.Insert(name, *entry);
    finished_.bytes += RamTree::kEntryCost + name.size();
  }
  if (const Inode* live = now.inodes.Find(number)) directory.Touch(live->modified);
}

}  // namespace shunt
