#include "server/http/receipts.h"

#include <fmt/core.h>

#include "base/unix_time.h"
#include "server/json.h"

namespace shunt::server::http {
namespace {

Response Conflict(std::string_view why) {
  return {409, "Content-Type: application/json\r\n",
          Dump({{"detail", fmt::format("the request with this Idempotency-Key {}, and does not run "
                                       "again",
                                       why)}})};
}

Response CutOff() { return Conflict("was cut off and may have had an effect"); }

void PutRow(store::TableWriter& tables, const KeyedRequest& request, const Response& response) {
  tables.Put(store::kReceipts, {request.key, request.digest, UnixMilliseconds(),
                                std::int64_t{response.status}, response.headers, response.body});
}

}  // namespace

void FailOnReusedKey() { throw Failure{422, "this Idempotency-Key was used for another request"}; }

std::optional<Response> Receipts::Begin(store::Tables& tables, const KeyedRequest& request) {
  std::unique_lock lock(mutex_);
  ended_.wait(lock, [&] { return !in_progress_.contains(request.key); });
  // Until it is known to have none, no mark may take the place of its receipt.
  InProgress& own = in_progress_[request.key] = {request.digest, /*has_row=*/true};
  lock.unlock();
  std::optional<Response> earlier;
  try {
    tables.Scan(store::kReceipts, {request.key}, [&](const store::Row& row) {
      if (row.Bytes(1) != request.digest) FailOnReusedKey();
      earlier = {static_cast<int>(row.Integer(3)), row.Text(4) + "Idempotent-Replayed: true\r\n",
                 row.Text(5)};
    });
  } catch (...) {
    End(request);
    throw;
  }
  if (earlier) {
    End(request);
    return earlier;
  }
  lock.lock();
  own.has_row = false;
  return std::nullopt;
}

// An agent must not fill the store by asking for large output with new keys.
bool Receipts::TakeRoom(std::size_t bytes) {
  constexpr std::size_t kAlwaysKept = 4 << 10;
  constexpr std::size_t kAllowance = 256 << 20;
  if (Clock::now() >= next_allowance_) {
    next_allowance_ = After(kReceiptsLast);
    allowance_ = kAllowance;
  }
  if (bytes <= kAlwaysKept) return true;
  if (bytes > std::min(allowance_, kLargestKeptResponse)) return false;
  allowance_ -= bytes;
  return true;
}

void Receipts::Put(store::TableWriter& tables, const KeyedRequest& request,
                   const Response& response) {
  std::unique_lock lock(mutex_);
  in_progress_[request.key].has_row = true;
  const bool fits = TakeRoom(response.body.size());
  const bool purges = Clock::now() >= next_purge_;
  if (purges) next_purge_ = After(std::chrono::minutes(1));
  lock.unlock();
  if (purges) tables.EraseReceiptsBefore(UnixMilliseconds() - kReceiptsLast.count());
  // With 429, it has had no effect.
  if (response.status == 429) return tables.Erase(store::kReceipts, {request.key});
  if (response.status == 0 || response.status == 503) return PutRow(tables, request, CutOff());
  PutRow(tables, request, fits ? response : Conflict("has run, with a response too large to keep"));
}

void Receipts::End(const KeyedRequest& request) {
  const std::lock_guard lock(mutex_);
  in_progress_.erase(request.key);
  ended_.notify_all();
}

void Receipts::MarkUnanswered(store::TableWriter& tables) {
  std::vector<KeyedRequest> unmarked;
  std::unique_lock lock(mutex_);
  for (auto& [key, request] : in_progress_) {
    if (!std::exchange(request.has_row, true)) unmarked.push_back({key, request.digest});
  }
  lock.unlock();
  for (const KeyedRequest& request : unmarked) PutRow(tables, request, CutOff());
}

}  // namespace shunt::server::http
