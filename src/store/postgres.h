#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "store/postgres_connection.h"

namespace shunt::store {

// A pool of connections to PostgreSQL, which are made as they are needed.
class Postgres final : public Database {
 public:
  Postgres(std::string url, std::size_t most_connections)
      : url_(std::move(url)), most_connections_(most_connections) {}

  void Query(const std::string& sql, const Values& values = {},
             const RowVisitor& visit = {}) override;
  void Transact(const std::function<void(Writer&)>& body) override;

  // From now on it uses only connections with this name.
  void Rename(std::string name);
  // With a cause, every call fails at once, also those that wait. An empty one undoes that.
  void SetOutage(std::string cause);

 private:
  class Borrowed;

  const std::string url_;
  const std::size_t most_connections_;
  std::atomic<bool> is_out_{false};

  std::mutex mutex_;
  std::condition_variable returned_;
  std::string name_ = "shunt";
  std::string outage_;
  std::vector<std::unique_ptr<PostgresConnection>> idle_;
  std::size_t borrowed_ = 0;
};

}  // namespace shunt::store
