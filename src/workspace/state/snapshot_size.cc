#include "workspace/state/snapshot_size.h"

#include <unordered_set>

namespace shunt::workspace {
namespace {

// Adds up what it is shown, and knows a shared piece by its address.
class Tally {
 public:
  std::size_t bytes() const { return bytes_; }

  void AddTree(const RamTree& tree, const RamTree& current) {
    const Inode none{};
    tree.inodes.CompareWith(current.inodes, [&](InodeNumber, const Inode* now, const Inode* held) {
      if (held != nullptr && Add(held, RamTree::kInodeCost)) AddContent(*held, now ? *now : none);
    });
  }

  void AddSession(const SessionImage& session, const SessionImage* current) {
    if (&session == current || !Add(&session, session.shell.records.size())) return;
    const SessionImage none;
    const SessionImage& now = current != nullptr ? *current : none;
    for (const auto& [name, record] : session.shell.large_variables) {
      const auto same = now.shell.large_variables.find(name);
      if (same == now.shell.large_variables.end() || same->second != record)
        Add(record.get(), record->size());
    }
    session.history.CompareWith(now.history,
                                [&](std::uint64_t, const std::string*, const std::string* line) {
                                  if (line != nullptr) Add(line, line->size());
                                });
  }

 private:
  bool Add(const void* piece, std::size_t size) {
    if (!seen_.insert(piece).second) return false;
    bytes_ += size;
    return true;
  }

  void AddContent(const Inode& held, const Inode& now) {
    held.data.CompareWith(now.data, [this](std::uint64_t, std::string_view piece) {
      Add(piece.data(), piece.size());
    });
    held.entries.CompareWith(
        now.entries, [this](const std::string& name, const RamEntry*, const RamEntry* entry) {
          if (entry != nullptr) Add(entry, RamTree::kEntryCost + name.size());
        });
  }

  std::unordered_set<const void*> seen_;
  std::size_t bytes_ = 0;
};

}  // namespace

bool HoldMoreThan(std::span<const WorkspaceImage* const> snapshots, const WorkspaceImage& current,
                  std::size_t limit) {
  Tally tally;
  std::size_t all_files = 0;
  for (const WorkspaceImage* snapshot : snapshots) {
    for (const auto& [name, tree] : snapshot->trees) all_files += tree.bytes;
    snapshot->sessions.ForEach([&](const std::string& id, const SessionImagePtr& session) {
      const SessionImagePtr* now = current.sessions.Find(id);
      tally.AddSession(*session, now != nullptr ? now->get() : nullptr);
    });
  }
  if (tally.bytes() + all_files <= limit) return false;
  for (const WorkspaceImage* snapshot : snapshots) {
    for (const auto& [name, tree] : snapshot->trees) {
      const auto now = current.trees.find(name);
      tally.AddTree(tree, now != current.trees.end() ? now->second : RamTree());
    }
  }
  return tally.bytes() > limit;
}

}  // namespace shunt::workspace
