#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace shunt::workspace {

struct DatabaseError {
  std::string message;
};

// An SQLite connection. One thread uses it at a time. Every failure throws DatabaseError.
class Database {
 public:
  // Strings are stored as blobs, since names and lines need not be UTF-8.
  using Value = std::variant<std::int64_t, std::string_view>;

  class Rows {
   public:
    bool Next();
    std::int64_t Integer(int column) const;
    // Valid until Next().
    std::string_view Bytes(int column) const;

   private:
    friend class Database;
    Rows(Database& database, sqlite3_stmt* statement);

    Database& database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  explicit Database(const std::string& path);

  // Statements without parameters.
  void Execute(const std::string& script);
  // `sql` is a literal, which is compiled once. The values must outlive the rows.
  Rows Query(const char* sql, std::initializer_list<Value> values = {});
  void Run(const char* sql, std::initializer_list<Value> values = {}) { Query(sql, values).Next(); }
  void RollBack();

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void Check(int status);

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<const char*, Statement> statements_;
};

}  // namespace shunt::workspace
