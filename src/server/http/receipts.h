#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/tasks/clock.h"
#include "server/http/exchange.h"
#include "store/tables.h"

namespace shunt::server::http {

inline constexpr std::chrono::milliseconds kReceiptsLast = std::chrono::hours(1);

[[noreturn]] void FailOnReusedKey();

// A request that has an Idempotency-Key.
struct KeyedRequest {
  std::string key;     // With who sent it.
  std::string digest;  // Of what it asks.
};

// The responses to one workspace's keyed requests. Each is stored in one transaction with its
// effects. If any effect could be stored earlier, a 409 is stored with it, to stand in should the
// server die first. So a request with no receipt has left no trace. Thread-safe.
class Receipts {
 public:
  // Waits for a request that has the same key. Returns its response if there is one. Otherwise
  // the caller runs the request, and then calls End().
  std::optional<Response> Begin(store::Tables& tables, const KeyedRequest& request);
  void Put(store::TableWriter& tables, const KeyedRequest& request, const Response& response);
  void End(const KeyedRequest& request);

  // For a transaction that may hold effects of the requests in progress.
  void MarkUnanswered(store::TableWriter& tables);

 private:
  struct InProgress {
    std::string digest;
    bool has_row = false;
  };

  bool TakeRoom(std::size_t bytes);

  std::mutex mutex_;
  std::condition_variable ended_;
  std::map<std::string, InProgress> in_progress_;
  Deadline next_purge_;
  Deadline next_allowance_;
  std::size_t allowance_ = 0;
};

}  // namespace shunt::server::http
