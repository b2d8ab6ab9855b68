#include "workspace/state/stored_trees.h"

#include <zlib.h>

#include "vfs/ram/ram_journal.h"

namespace shunt::workspace {
namespace {

std::int64_t Signed(std::uint64_t number) { return static_cast<std::int64_t>(number); }

class TreeWriter final : public RamJournal {
 public:
  TreeWriter(Database& database, std::string_view mount) : database_(database), mount_(mount) {}

  void PutInode(InodeNumber number, const Inode& inode) override {
    database_.Run("REPLACE INTO inodes VALUES (x'', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  {mount_, Signed(number), static_cast<std::int64_t>(inode.type), inode.mode,
                   inode.links, Signed(inode.data.size()), inode.accessed.seconds,
                   inode.accessed.nanoseconds, inode.modified.seconds, inode.modified.nanoseconds,
                   inode.changed.seconds, inode.changed.nanoseconds});
  }

  void DropInode(InodeNumber number) override {
    database_.Run("DELETE FROM inodes WHERE snapshot = x'' AND mount = ? AND inode = ?",
                  {mount_, Signed(number)});
  }

  void PutEntry(InodeNumber parent, const std::string& name, const RamEntry* child) override {
    if (child != nullptr)
      return database_.Run("REPLACE INTO entries VALUES (x'', ?, ?, ?, ?)",
                           {mount_, Signed(parent), name, Signed(child->number)});
    database_.Run(
        "DELETE FROM entries WHERE snapshot = x'' AND mount = ? AND inode = ? AND name = ?",
        {mount_, Signed(parent), name});
  }

  void PutPiece(InodeNumber number, std::uint64_t offset, std::string_view bytes) override {
    if (bytes.empty()) {
      return database_.Run(
          "DELETE FROM pieces WHERE snapshot = x'' AND mount = ? AND inode = ? AND start = ?",
          {mount_, Signed(number), Signed(offset)});
    }
    database_.Run(
        "INSERT INTO pieces VALUES (x'', ?, ?, ?, ?) ON CONFLICT DO UPDATE SET blob = "
        "excluded.blob",
        {mount_, Signed(number), Signed(offset), StoreBlob(bytes)});
  }

 private:
  // Equal bytes are stored once, so snapshots and copies share them.
  std::int64_t StoreBlob(std::string_view bytes) {
    const std::int64_t checksum = Checksum(bytes);
    if (auto known =
            database_.Query("SELECT id FROM blobs WHERE crc = ? AND bytes = ?", {checksum, bytes});
        known.Next()) {
      return known.Integer(0);
    }
    auto added = database_.Query("INSERT INTO blobs (crc, bytes) VALUES (?, ?) RETURNING id",
                                 {checksum, bytes});
    added.Next();
    return added.Integer(0);
  }

  Database& database_;
  std::string_view mount_;
};

FileTime TimeAt(const Database::Rows& row, int column) {
  return {row.Integer(column), static_cast<std::int32_t>(row.Integer(column + 1))};
}

}  // namespace

std::int64_t Checksum(std::string_view bytes) {
  return Signed(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

void SaveTrees(Database& database, const Trees& before, const Trees& after) {
  for (const auto& [mount, tree] : after) {
    TreeWriter writer(database, mount);
    ReportChanges(before.contains(mount) ? before.at(mount) : RamTree(), tree, writer);
  }
}

Trees LoadTrees(Database& database, const std::string& snapshot) {
  std::map<std::string, RamLoader> loaders;
  const auto loader_of = [&](const Database::Rows& row) -> RamLoader& {
    return loaders[std::string(row.Bytes(1))];
  };
  for (auto row = database.Query("SELECT * FROM inodes WHERE snapshot = ?", {snapshot});
       row.Next();) {
    const Inode inode{static_cast<FileType>(row.Integer(3)),
                      static_cast<std::uint32_t>(row.Integer(4)),
                      static_cast<std::uint32_t>(row.Integer(5)),
                      TimeAt(row, 7),
                      TimeAt(row, 9),
                      TimeAt(row, 11)};
    loader_of(row).AddInode(row.Integer(2), inode, row.Integer(6));
  }
  for (auto row = database.Query("SELECT * FROM entries WHERE snapshot = ?", {snapshot});
       row.Next();) {
    loader_of(row).AddEntry(row.Integer(2), std::string(row.Bytes(3)), row.Integer(4));
  }
  for (auto row = database.Query("SELECT start, mount, inode, crc, bytes FROM pieces LEFT JOIN "
                                 "blobs ON id = blob WHERE snapshot = ?",
                                 {snapshot});
       row.Next();) {
    if (row.Bytes(4).empty() || Checksum(row.Bytes(4)) != row.Integer(3))
      throw DatabaseError{"it is damaged: a file's checksum is wrong"};
    loader_of(row).AddPiece(row.Integer(2), row.Integer(0), row.Bytes(4));
  }
  Trees trees;
  for (auto& [mount, loader] : loaders) {
    std::optional<RamTree> tree = loader.Finish();
    if (!tree) throw DatabaseError{"it is damaged: the files of " + mount + " do not form a tree"};
    trees.emplace(mount, *std::move(tree));
  }
  return trees;
}

}  // namespace shunt::workspace
