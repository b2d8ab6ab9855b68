#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "store/database.h"

struct sqlite3;
struct sqlite3_stmt;

namespace shunt::store {

// An SQLite file, which it holds locked.
class Sqlite final : public Database {
 public:
  struct Format {
    const char* noun;  // What messages call such a file.
    std::int64_t application_id;
    std::int64_t version;
    const char* schema;
  };

  // Makes the file if it is missing or empty, and refuses one of another or a newer format. With no
  // path, the database is in memory.
  Sqlite(const std::string& path, const Format& format);

  void Query(const std::string& sql, const Values& values = {},
             const RowVisitor& visit = {}) override;
  void Transact(const std::function<void(Writer&)>& body) override;
  // Statements without parameters.
  void Execute(const std::string& script);
  // Frees the file. Every later call fails.
  void Close();

  // As it was when the file was opened.
  std::int64_t version() const { return version_; }

 private:
  class Transaction;
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void CheckFormat(const Format& format);
  sqlite3* connection() const;
  void Check(int status) const;

  const char* const noun_;
  std::int64_t version_ = 0;
  std::recursive_mutex mutex_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string, Statement> statements_;
};

}  // namespace shunt::store
