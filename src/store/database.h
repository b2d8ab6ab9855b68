#pragma once

// What SQLite and PostgreSQL have in common. Parameters are written ?1, ?2 and so on.

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace shunt::store {

// Every failure in this layer throws it.
class StoreError : public std::runtime_error {
 public:
  explicit StoreError(const std::string& message, bool may_pass = false)
      : std::runtime_error(message), may_pass_(may_pass) {}

  // Whether the same may succeed later, as when the database is restarting.
  bool may_pass() const { return may_pass_; }

 private:
  bool may_pass_;
};

// Strings are bytes, since names and lines need not be UTF-8.
using Value = std::variant<std::int64_t, std::string_view>;
using Values = std::vector<Value>;

// A column that is null, or that the row lacks, is 0 or empty.
class Row {
 public:
  virtual std::int64_t Integer(int column) const = 0;
  // Valid as long as the row.
  virtual std::string_view Bytes(int column) const = 0;
  std::string Text(int column) const { return std::string(Bytes(column)); }

 protected:
  ~Row() = default;
};

using RowVisitor = std::function<void(const Row&)>;

// One transaction, which begins with its first statement.
class Writer {
 public:
  // A failure may show only later in the transaction.
  virtual void Run(const std::string& sql, const Values& values = {}) = 0;

 protected:
  ~Writer() = default;
};

// Thread-safe.
class Database {
 public:
  virtual ~Database() = default;

  // One statement by itself. `visit` may make other queries.
  virtual void Query(const std::string& sql, const Values& values = {},
                     const RowVisitor& visit = {}) = 0;
  // Commits all that `body` runs, or none of it.
  virtual void Transact(const std::function<void(Writer&)>& body) = 0;

  // The first column of the last row, or 0.
  std::int64_t QueryInteger(const std::string& sql, const Values& values = {}) {
    std::int64_t found = 0;
    Query(sql, values, [&](const Row& row) { found = row.Integer(0); });
    return found;
  }
};

}  // namespace shunt::store
