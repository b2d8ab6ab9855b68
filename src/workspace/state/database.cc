#include "workspace/state/database.h"

#include <sqlite3.h>

#include "base/result.h"

namespace shunt::workspace {

Database::Database(const std::string& path) : connection_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  // The prefix keeps a name such as ":memory:" a file's name.
  const int status = sqlite3_open_v2((path.starts_with('/') ? path : "./" + path).c_str(), &opened,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  Check(status);
}

void Database::Check(int status) {
  switch (status) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE: return;
    case SQLITE_BUSY: throw DatabaseError{"another workspace is using it"};
    case SQLITE_NOTADB: throw DatabaseError{"it is not a state file, or it is damaged"};
    case SQLITE_CORRUPT: throw DatabaseError{"it is damaged"};
    case SQLITE_FULL: throw DatabaseError{"the disk is full"};
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
      if (const int code = sqlite3_system_errno(connection_.get()))
        throw DatabaseError{ErrorText(code)};
      [[fallthrough]];
    default: throw DatabaseError{sqlite3_errmsg(connection_.get())};
  }
}

void Database::Execute(const std::string& script) {
  Check(sqlite3_exec(connection_.get(), script.c_str(), nullptr, nullptr, nullptr));
}

void Database::RollBack() {
  // Some failures have ended the transaction already.
  sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

Database::Rows Database::Query(const char* sql, std::initializer_list<Value> values) {
  auto known = statements_.find(sql);
  if (known == statements_.end()) {
    sqlite3_stmt* compiled = nullptr;
    Check(sqlite3_prepare_v3(connection_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &compiled,
                             nullptr));
    known = statements_.emplace(sql, Statement(compiled, sqlite3_finalize)).first;
  }
  sqlite3_stmt* const statement = known->second.get();
  int index = 0;
  for (const Value& value : values) {
    if (const auto* bytes = std::get_if<std::string_view>(&value)) {
      Check(sqlite3_bind_blob64(statement, ++index, bytes->empty() ? "" : bytes->data(),
                                bytes->size(), SQLITE_STATIC));
    } else {
      Check(sqlite3_bind_int64(statement, ++index, std::get<std::int64_t>(value)));
    }
  }
  return {*this, statement};
}

Database::Rows::Rows(Database& database, sqlite3_stmt* statement)
    : database_(database), statement_(statement, sqlite3_reset) {}

bool Database::Rows::Next() {
  const int status = sqlite3_step(statement_.get());
  database_.Check(status);
  return status == SQLITE_ROW;
}

std::int64_t Database::Rows::Integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Database::Rows::Bytes(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

}  // namespace shunt::workspace
