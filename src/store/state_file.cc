#include "store/state_file.h"

#include <fmt/core.h>

namespace shunt::store {
namespace {

// Rows of the present have an empty `snapshot`.
constexpr std::string_view kTablesOfVersion1 = R"(
CREATE TABLE settings (key PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE snapshots (name UNIQUE);
CREATE TABLE inodes (snapshot, mount, inode, type, mode, links, size, atime, atime_ns, mtime,
  mtime_ns, ctime, ctime_ns, PRIMARY KEY (snapshot, mount, inode)) WITHOUT ROWID;
CREATE TABLE entries (snapshot, mount, inode, name, child,
  PRIMARY KEY (snapshot, mount, inode, name)) WITHOUT ROWID;
CREATE TABLE pieces (snapshot, mount, inode, start, blob INTEGER,
  PRIMARY KEY (snapshot, mount, inode, start)) WITHOUT ROWID;
CREATE TABLE blobs (id INTEGER PRIMARY KEY, crc, bytes);
CREATE TABLE sessions (snapshot, id, agent_id, profile, crc, shell, PRIMARY KEY (snapshot, id));
CREATE TABLE history (snapshot, session, number, line, PRIMARY KEY (snapshot, session, number));
CREATE TABLE asks (id, session, agent_id, profile, reason, policy, words, cwd, path, answer);
CREATE INDEX blobs_by_crc ON blobs (crc);
CREATE INDEX pieces_by_blob ON pieces (blob);
)";

constexpr const char* kToVersion2 = R"(
ALTER TABLE asks ADD COLUMN scripts;
ALTER TABLE asks ADD COLUMN scripts_digest;
ALTER TABLE asks ADD COLUMN line;
ALTER TABLE asks ADD COLUMN time;
CREATE TABLE variables (snapshot, session, name, crc, record, PRIMARY KEY (snapshot, session, name));
CREATE TABLE receipts (key PRIMARY KEY, digest, time, status, headers, body);
CREATE INDEX receipts_by_time ON receipts (time);
CREATE TABLE terms (session PRIMARY KEY, generation, lifetime, idle_until) WITHOUT ROWID;
DROP TRIGGER IF EXISTS piece_dropped;
DROP TRIGGER IF EXISTS piece_replaced;
PRAGMA user_version = 2;
)";

constexpr const char* kTrigger = R"(
CREATE TEMP TRIGGER after_{0} AFTER {0} ON main.pieces WHEN old.blob > {1} BEGIN
  DELETE FROM blobs WHERE id = old.blob AND NOT EXISTS (SELECT 1 FROM pieces WHERE blob = old.blob);
END;
)";

}  // namespace

std::shared_ptr<StateFile> StateFile::Open(const std::string& path, Reading reading) {
  constexpr std::int64_t kApplicationId = 0x73686e74;  // "shnt"
  const std::string schema = std::string(kTablesOfVersion1) + kToVersion2;
  auto file = std::make_unique<Sqlite>(
      path, Sqlite::Format{"state file", kApplicationId, 2, schema.c_str()});
  std::int64_t last_kept_blob = 0;
  if (reading == Reading::kWhenNeeded) {
    last_kept_blob = file->QueryInteger("SELECT max(id) FROM blobs");
  } else {
    file->Query("PRAGMA quick_check(1)", {}, [](const Row& row) {
      if (row.Bytes(0) != "ok") throw StoreError("it is damaged");
    });
  }
  return std::make_shared<StateFile>(std::move(file), last_kept_blob);
}

void StateFile::Prepare(TableWriter& tables) {
  tables.EraseUnusedBlobs();
  if (is_version_1()) file_->Execute(kToVersion2);
  for (const char* event : {"DELETE", "UPDATE"})
    file_->Execute(fmt::format(fmt::runtime(kTrigger), event, last_kept_blob()));
}

void StateFile::Change(const Body& body) {
  file_->Transact([&](Writer& writer) {
    TableWriter tables(writer, std::nullopt);
    // Not when it is opened, since a file that is then refused must stay as it was.
    if (!has_changed_) Prepare(tables);
    body(tables);
  });
  has_changed_ = true;
}

void StateFile::Close() {
  try {
    if (has_changed_ && last_kept_blob() > 0) Change(&TableWriter::EraseUnusedBlobs);
  } catch (const StoreError&) {
    // The next to change the file erases them.
  }
  file_->Close();
}

void StateFile::Scan(const Table& table, Values start, const RowVisitor& visit) {
  const bool is_newer = &table == &kVariables || &table == &kReceipts || &table == &kTerms;
  if (!is_newer || !is_version_1()) Tables::Scan(table, std::move(start), visit);
}

std::size_t StateFile::BytesOnlyInSnapshots() {
  if (is_version_1()) Change([](TableWriter& /*tables*/) {});
  return Tables::BytesOnlyInSnapshots();
}

}  // namespace shunt::store
