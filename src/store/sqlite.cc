#include "store/sqlite.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include "base/io/unique_fd.h"
#include "base/result.h"
#include "base/scope_exit.h"

namespace shunt::store {
namespace {

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  std::int64_t Integer(int column) const override {
    return sqlite3_column_int64(statement_, column);
  }
  std::string_view Bytes(int column) const override {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* statement_;
};

std::string FileNameFor(const std::string& path) {
  if (path.empty()) return ":memory:";
  // It holds agents' files or tokens, so only its owner may read it.
  const UniqueFd made(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  // The prefix keeps a name such as ":memory:" a file's name.
  return path.starts_with('/') ? path : "./" + path;
}

}  // namespace

class Sqlite::Transaction final : public Writer {
 public:
  explicit Transaction(Sqlite& database)
      : database_(database), lock_(database.mutex_, std::defer_lock) {}
  ~Transaction() {
    // Some failures have ended the transaction already.
    if (lock_ && database_.connection_ != nullptr)
      sqlite3_exec(database_.connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  void Run(const std::string& sql, const Values& values) override {
    if (!lock_) {
      lock_.lock();
      database_.Query("BEGIN EXCLUSIVE");
    }
    database_.Query(sql, values);
  }

  void Commit() {
    if (!lock_) return;
    database_.Query("COMMIT");
    lock_.unlock();
  }

 private:
  Sqlite& database_;
  std::unique_lock<std::recursive_mutex> lock_;
};

Sqlite::Sqlite(const std::string& path, const Format& format)
    : noun_(format.noun), connection_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(FileNameFor(path).c_str(), &opened,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  Check(status);
  Execute("PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY");
  Transact([&](Writer& writer) {
    writer.Run("SELECT 1");
    CheckFormat(format);
  });
  Execute(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8000000");
}

void Sqlite::CheckFormat(const Format& format) {
  const std::int64_t application = QueryInteger("PRAGMA application_id");
  if (application == 0 && QueryInteger("SELECT count(*) FROM sqlite_schema") == 0) {
    Execute(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {}", format.schema,
                        format.application_id, format.version));
  } else if (application != format.application_id) {
    throw StoreError(fmt::format("it is another program's database, not a {}", noun_));
  }
  version_ = QueryInteger("PRAGMA user_version");
  if (version_ >= 1 && version_ <= format.version) return;
  throw StoreError(fmt::format(
      "it has format version {}, and this shunt reads up to version {}; use a newer shunt",
      version_, format.version));
}

sqlite3* Sqlite::connection() const {
  if (connection_ == nullptr) throw StoreError("it is closed");
  return connection_.get();
}

void Sqlite::Check(int status) const {
  switch (status) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE: return;
    case SQLITE_BUSY: throw StoreError("another workspace is using it");
    case SQLITE_NOTADB: throw StoreError(fmt::format("it is not a {}, or it is damaged", noun_));
    case SQLITE_CORRUPT: throw StoreError("it is damaged");
    case SQLITE_FULL: throw StoreError("the disk is full");
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
      if (const int code = sqlite3_system_errno(connection())) throw StoreError(ErrorText(code));
      [[fallthrough]];
    default: throw StoreError(sqlite3_errmsg(connection()));
  }
}

void Sqlite::Execute(const std::string& script) {
  const std::lock_guard lock(mutex_);
  Check(sqlite3_exec(connection(), script.c_str(), nullptr, nullptr, nullptr));
}

void Sqlite::Query(const std::string& sql, const Values& values, const RowVisitor& visit) {
  const std::lock_guard lock(mutex_);
  auto known = statements_.find(sql);
  if (known == statements_.end()) {
    sqlite3_stmt* compiled = nullptr;
    Check(sqlite3_prepare_v3(connection(), sql.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &compiled,
                             nullptr));
    known = statements_.emplace(sql, Statement(compiled, sqlite3_finalize)).first;
  }
  sqlite3_stmt* const statement = known->second.get();
  const ScopeExit reset([statement] { sqlite3_reset(statement); });
  int index = 0;
  for (const Value& value : values) {
    if (const auto* bytes = std::get_if<std::string_view>(&value)) {
      Check(sqlite3_bind_blob64(statement, ++index, bytes->empty() ? "" : bytes->data(),
                                bytes->size(), SQLITE_STATIC));
    } else {
      Check(sqlite3_bind_int64(statement, ++index, std::get<std::int64_t>(value)));
    }
  }
  for (int status = sqlite3_step(statement); status != SQLITE_DONE;
       status = sqlite3_step(statement)) {
    Check(status);
    if (visit) visit(SqliteRow(statement));
  }
}

void Sqlite::Transact(const std::function<void(Writer&)>& body) {
  Transaction transaction(*this);
  body(transaction);
  transaction.Commit();
}

void Sqlite::Close() {
  const std::lock_guard lock(mutex_);
  statements_.clear();
  connection_.reset();
}

}  // namespace shunt::store
