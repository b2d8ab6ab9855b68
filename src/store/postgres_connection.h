#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "store/database.h"

struct pg_conn;
struct pg_result;

namespace shunt::store {

// One connection through libpq. Statements are sent ahead without waiting, so a whole transaction
// takes one round trip. One thread uses it at a time, and after a failure it is of no more use.
class PostgresConnection {
 public:
  using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;
  // Asked now and then while the server is silent, with how long it has been.
  using GivesUp = std::function<bool(std::chrono::duration<double>)>;

  // `name` is what pg_stat_activity shows.
  PostgresConnection(const std::string& url, const std::string& name, GivesUp gives_up);

  // Whether libpq takes `text` for a URL or a list of settings.
  static bool IsAddress(const std::string& text);

  void Send(const std::string& sql, const Values& values);
  // Commits what was sent. Returns the result of the last statement.
  Result Finish();
  // Statements without parameters, in one transaction.
  void Execute(const std::string& script);
  // Whether the server has kept it open while it was idle.
  bool IsSound() const;

  static void Visit(const Result& result, const RowVisitor& visit);

 private:
  const std::string& Prepare(const std::string& sql, const Values& values);
  void Flush();
  void Await(short events);
  // Null at the end of one statement's results.
  Result NextResult();
  void Check(bool succeeded) const;

  const GivesUp gives_up_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  std::map<std::string, std::string> prepared_;  // The name of each statement.
  std::size_t unflushed_ = 0;
};

}  // namespace shunt::store
