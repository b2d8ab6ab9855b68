#include "workspace/state/state_file.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/formats/fields.h"
#include "base/io/unique_fd.h"
#include "workspace/state/stored_sessions.h"
#include "workspace/state/stored_trees.h"

namespace shunt::workspace {
namespace {

constexpr std::int64_t kApplicationId = 0x73686e74;  // "shnt"
constexpr std::int64_t kFormatVersion = 2;

// Rows of the present have an empty `snapshot`.
constexpr const char* kSchema = R"(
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
CREATE TABLE variables (snapshot, session, name, crc, record, PRIMARY KEY (snapshot, session, name));
CREATE TABLE asks (id, session, agent_id, profile, reason, policy, words, cwd, path, answer,
  scripts, scripts_digest);
CREATE INDEX blobs_by_crc ON blobs (crc);
CREATE INDEX pieces_by_blob ON pieces (blob);
CREATE TRIGGER piece_dropped AFTER DELETE ON pieces BEGIN
  DELETE FROM blobs WHERE id = old.blob AND NOT EXISTS (SELECT 1 FROM pieces WHERE blob = old.blob);
END;
CREATE TRIGGER piece_replaced AFTER UPDATE ON pieces BEGIN
  DELETE FROM blobs WHERE id = old.blob AND NOT EXISTS (SELECT 1 FROM pieces WHERE blob = old.blob);
END;
)";

constexpr const char* kFromVersion1 = R"(
ALTER TABLE asks ADD COLUMN scripts;
ALTER TABLE asks ADD COLUMN scripts_digest;
CREATE TABLE variables (snapshot, session, name, crc, record, PRIMARY KEY (snapshot, session, name));
PRAGMA user_version = 2;
)";

constexpr const char* kCopyToSnapshot[] = {
    "INSERT INTO snapshots VALUES (?)",
    "INSERT INTO inodes SELECT ?, mount, inode, type, mode, links, size, atime, atime_ns, mtime, "
    "mtime_ns, ctime, ctime_ns FROM inodes WHERE snapshot = x''",
    "INSERT INTO entries SELECT ?, mount, inode, name, child FROM entries WHERE snapshot = x''",
    "INSERT INTO pieces SELECT ?, mount, inode, start, blob FROM pieces WHERE snapshot = x''",
    "INSERT INTO sessions SELECT ?, id, agent_id, profile, crc, shell FROM sessions WHERE snapshot "
    "= x''",
    "INSERT INTO history SELECT ?, session, number, line FROM history WHERE snapshot = x''",
    "INSERT INTO variables SELECT ?, session, name, crc, record FROM variables WHERE snapshot = "
    "x''",
};

// A row of a tree takes about 64 bytes.
constexpr const char* kBytesOnlyInSnapshots = R"(SELECT
  (SELECT total(length(bytes)) FROM blobs
    WHERE id NOT IN (SELECT blob FROM pieces WHERE snapshot = x'')) +
  (SELECT total(length(shell)) FROM sessions WHERE snapshot > x'') +
  (SELECT total(length(record)) FROM variables WHERE snapshot > x'') +
  (SELECT total(length(line)) FROM history WHERE snapshot > x'') +
  (SELECT count(*) * 64 FROM inodes WHERE snapshot > x'') +
  (SELECT count(*) * 64 FROM entries WHERE snapshot > x'')
)";

constexpr const char* kDropSnapshot[] = {
    "DELETE FROM snapshots WHERE name = ?",     "DELETE FROM inodes WHERE snapshot = ?",
    "DELETE FROM entries WHERE snapshot = ?",   "DELETE FROM pieces WHERE snapshot = ?",
    "DELETE FROM sessions WHERE snapshot = ?",  "DELETE FROM history WHERE snapshot = ?",
    "DELETE FROM variables WHERE snapshot = ?",
};

// It holds the agent's files, so only its owner may read it.
const std::string& Created(const std::string& path) {
  const UniqueFd made(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  return path;
}

std::int64_t OneInteger(Database& database, const char* sql) {
  auto row = database.Query(sql);
  return row.Next() ? row.Integer(0) : 0;
}

}  // namespace

StateFile::StateFile(const std::string& path) : database_(Created(path)) {
  database_.Execute("PRAGMA locking_mode = EXCLUSIVE");
  InTransaction([this] { CheckFormat(); });
  database_.Execute(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8000000");
}

template <typename Body>
void StateFile::InTransaction(Body body) {
  database_.Run("BEGIN EXCLUSIVE");
  try {
    body();
    database_.Run("COMMIT");
  } catch (...) {
    database_.RollBack();
    throw;
  }
}

template <typename Body>
void StateFile::Change(Body body) {
  InTransaction([&] {
    // Not when it is opened, since a file that is then refused must stay as it was.
    if (is_version_1_) database_.Execute(kFromVersion1);
    body();
  });
  is_version_1_ = false;
}

void StateFile::CheckFormat() {
  const std::int64_t application = OneInteger(database_, "PRAGMA application_id");
  if (application == 0 && OneInteger(database_, "SELECT count(*) FROM sqlite_schema") == 0) {
    return database_.Execute(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {}",
                                         kSchema, kApplicationId, kFormatVersion));
  }
  if (application != kApplicationId)
    throw DatabaseError{"it is another program's database, not a state file"};
  const std::int64_t version = OneInteger(database_, "PRAGMA user_version");
  if (version < 1 || version > kFormatVersion) {
    throw DatabaseError{fmt::format(
        "it has format version {}, and this shunt reads up to version {}; use a newer shunt",
        version, kFormatVersion)};
  }
  is_version_1_ = version == 1;
  if (auto check = database_.Query("PRAGMA quick_check(1)");
      !check.Next() || check.Bytes(0) != "ok")
    throw DatabaseError{"it is damaged"};
}

std::string StateFile::DefaultSession(const std::string& id) {
  database_.Run("INSERT OR IGNORE INTO settings VALUES ('default_session', ?)", {id});
  auto row = database_.Query("SELECT value FROM settings WHERE key = 'default_session'");
  row.Next();
  return std::string(row.Bytes(0));
}

WorkspaceImage StateFile::Load(const std::string& snapshot) {
  WorkspaceImage image{LoadTrees(database_, snapshot)};
  LoadSessions(database_, snapshot, /*has_variables=*/!is_version_1_, image);
  return image;
}

void StateFile::Save(const WorkspaceImage& before, const WorkspaceImage& after, const Asks* asks,
                     const std::string& snapshot) {
  Change([&] {
    SaveTrees(database_, before.trees, after.trees);
    SaveSessions(database_, before, after);
    if (asks != nullptr) SaveAsks(*asks);
    if (snapshot.empty()) return;
    for (const char* copy : kCopyToSnapshot) database_.Run(copy, {snapshot});
  });
}

std::size_t StateFile::BytesOnlyInSnapshots() {
  Change([] {});
  return OneInteger(database_, kBytesOnlyInSnapshots);
}

void StateFile::SaveAsks(const Asks& asks) {
  database_.Run("DELETE FROM asks");
  for (const auto& [ask, answer, order] : asks) {
    std::string words;
    for (const std::string& word : ask.words) AppendField(words, word);
    std::string scripts;
    for (const auto& [path, text] : ask.scripts) scripts += PackFields({path, text});
    database_.Run(
        "INSERT INTO asks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {ask.id, ask.session_id, ask.agent_id, ask.profile, ask.reason, ask.policy, words, ask.cwd,
         ask.path, answer ? static_cast<std::int64_t>(*answer) : -1, scripts, ask.scripts_digest});
  }
}

StateFile::Asks StateFile::LoadAsks() {
  Asks asks;
  for (auto row = database_.Query("SELECT * FROM asks ORDER BY rowid"); row.Next();) {
    const auto text = [&row](int column) { return std::string(row.Bytes(column)); };
    auto& [ask, answer, order] = asks.emplace_back();
    ask = {text(0), text(1), text(2), text(3), text(4), text(5), {}, text(7), text(8)};
    for (FieldReader words(row.Bytes(6)); !words.done();) ask.words.emplace_back(words.Next());
    for (FieldReader scripts(is_version_1_ ? "" : row.Bytes(10)); !scripts.done();)
      ask.scripts.push_back({std::string(scripts.Next()), std::string(scripts.Next())});
    if (!is_version_1_) ask.scripts_digest = text(11);
    if (row.Integer(9) > static_cast<std::int64_t>(AskAnswer::kDeny))
      throw DatabaseError{"it is damaged: an ask has an unknown answer"};
    if (row.Integer(9) >= 0) answer = static_cast<AskAnswer>(row.Integer(9));
  }
  return asks;
}

std::vector<std::string> StateFile::Snapshots() {
  std::vector<std::string> names;
  for (auto row = database_.Query("SELECT name FROM snapshots ORDER BY rowid"); row.Next();)
    names.emplace_back(row.Bytes(0));
  return names;
}

void StateFile::DropSnapshot(const std::string& name) {
  Change([&] {
    for (const char* drop : kDropSnapshot) database_.Run(drop, {name});
  });
}

}  // namespace shunt::workspace
