#include "workspace/state/stored_trees.h"

#include "base/tasks/task.h"
#include "vfs/ram/ram_journal.h"

namespace shunt::workspace {
namespace {

std::int64_t Signed(std::uint64_t number) { return static_cast<std::int64_t>(number); }

class TreeWriter final : public RamJournal {
 public:
  TreeWriter(store::TableWriter& tables, std::string_view mount) : tables_(tables), mount_(mount) {}

  void PutInode(InodeNumber number, const Inode& inode) override {
    tables_.Put(store::kInodes,
                {"", mount_, Signed(number), static_cast<std::int64_t>(inode.type), inode.mode,
                 inode.links, Signed(inode.data.size()), inode.accessed.seconds,
                 inode.accessed.nanoseconds, inode.modified.seconds, inode.modified.nanoseconds,
                 inode.changed.seconds, inode.changed.nanoseconds});
  }

  void DropInode(InodeNumber number) override {
    tables_.Erase(store::kInodes, {"", mount_, Signed(number)});
  }

  void PutEntry(InodeNumber parent, const std::string& name, const RamEntry* child) override {
    if (child == nullptr) return tables_.Erase(store::kEntries, {"", mount_, Signed(parent), name});
    tables_.Put(store::kEntries, {"", mount_, Signed(parent), name, Signed(child->number)});
  }

  void PutPiece(InodeNumber number, std::uint64_t offset, std::string_view bytes) override {
    store::Values place{"", mount_, Signed(number), Signed(offset)};
    if (bytes.empty()) return tables_.Erase(store::kPieces, std::move(place));
    tables_.PutPiece(std::move(place), bytes);
  }

 private:
  store::TableWriter& tables_;
  std::string_view mount_;
};

FileTime TimeAt(const store::Row& row, int column) {
  return {row.Integer(column), static_cast<std::int32_t>(row.Integer(column + 1))};
}

// As with a limit, no command may take the failure for one bad file.
std::string LoadOrEndLine(store::Tables& tables, const store::Blob& blob) {
  try {
    return tables.ReadBlob(blob);
  } catch (const store::StoreError& error) {
    if (Task::Current() == nullptr) throw;
    Task::Current()->budget().End(
        {kShuntFailedStatus, fmt::format("shunt: cannot load a stored file: {}\n", error.what())});
    throw BudgetEnded();
  }
}

}  // namespace

void SaveTrees(store::TableWriter& tables, const Trees& before, const Trees& after) {
  for (const auto& [mount, tree] : after) {
    TreeWriter writer(tables, mount);
    ReportChanges(before.contains(mount) ? before.at(mount) : RamTree(), tree, writer);
  }
}

Trees LoadTrees(const store::TablesPtr& tables, const std::string& snapshot) {
  using store::Row;
  std::map<std::string, RamLoader> loaders;
  tables->Scan(store::kInodes, {snapshot}, [&](const Row& row) {
    const Inode inode{static_cast<FileType>(row.Integer(3)),
                      static_cast<std::uint32_t>(row.Integer(4)),
                      static_cast<std::uint32_t>(row.Integer(5)),
                      TimeAt(row, 7),
                      TimeAt(row, 9),
                      TimeAt(row, 11)};
    loaders[row.Text(1)].AddInode(row.Integer(2), inode, row.Integer(6));
  });
  tables->Scan(store::kEntries, {snapshot}, [&](const Row& row) {
    loaders[row.Text(1)].AddEntry(row.Integer(2), row.Text(3), row.Integer(4));
  });
  tables->ScanPieces(
      snapshot, [&](const Row& row, const store::Blob& blob, std::string_view bytes) {
        RamLoader& loader = loaders[row.Text(1)];
        if (!bytes.empty()) return loader.AddPiece(row.Integer(2), row.Integer(3), bytes);
        loader.AddPiece(row.Integer(2), row.Integer(3),
                        StoredPiece{tables.get(), blob.id, blob.size,
                                    [tables, blob] { return LoadOrEndLine(*tables, blob); }});
      });
  Trees trees;
  for (auto& [mount, loader] : loaders) {
    std::optional<RamTree> tree = loader.Finish();
    if (!tree)
      throw store::StoreError("it is damaged: the files of " + mount + " do not form a tree");
    trees.emplace(mount, *std::move(tree));
  }
  return trees;
}

}  // namespace shunt::workspace
