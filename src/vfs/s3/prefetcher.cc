#include "vfs/s3/prefetcher.h"

#include <algorithm>

#include "base/tasks/task.h"
#include "base/tasks/thread_pool.h"
#include "base/tasks/wait.h"

namespace shunt::s3 {
namespace {

constexpr std::uint64_t kLargestObject = 512 << 10;
constexpr std::size_t kMostClaims = 3 * Prefetcher::kAhead;
constexpr std::chrono::seconds kTimeout{20};

// One attempt: whoever needs the object retries, and reports.
Expected<Chunk> Get(Service& service, const std::string& key, const store::ObjectInfo& info) {
  std::unique_ptr<Connection> connection =
      SHUNT_TRY(service.Begin({"GET", key, {}, {{"if-match", info.version}}}));
  SHUNT_TRY(connection->Receive(info.size + 1));
  if (connection->response().body.size() != info.size) return Fail(ESTALE);
  Chunk content = Chunk::Own(std::move(connection->response().body));
  service.Release(std::move(connection));
  return content;
}

}  // namespace

struct Prefetcher::Fetch {
  void Run(Service& service, const std::string& key, const store::ObjectInfo& info) {
    Expected<Chunk> got = Fail(ECANCELED);
    try {
      Task task(*budget);
      const TaskScope scope(task);
      got = Get(service, key, info);
    } catch (const Stop&) {
      // Cancelled, or too slow to be of use.
    }
    const std::lock_guard lock(mutex);
    content = std::move(got);
    ended.NotifyAll();
  }

  const std::shared_ptr<Budget> budget =
      std::make_shared<Budget>(std::make_shared<Quota>(Limits()), kTimeout);
  std::mutex mutex;
  Condition ended;
  std::optional<Expected<Chunk>> content;
};

Prefetcher::Claim::~Claim() {
  if (fetch != nullptr) fetch->budget->End(Ending::Cancelled());
}

bool Prefetcher::Continues(const std::string& key) {
  const std::lock_guard lock(mutex_);
  const std::string before = std::exchange(last_read_, key);
  return !before.empty() && before < key;
}

void Prefetcher::Start(const std::string& key, const store::ObjectInfo& info) {
  if (info.size == 0 || info.size > kLargestObject || info.version.empty()) return;
  const std::lock_guard lock(mutex_);
  if (claims_.contains(key)) return;
  if (claims_.size() >= kMostClaims) {
    claims_.erase(std::ranges::min_element(claims_, {},
                                           [](const auto& entry) { return entry.second.order; }));
  }
  const auto fetch = std::make_shared<Fetch>();
  if (!RunOnPool([fetch, service = service_, key, info] { fetch->Run(*service, key, info); }))
    return;
  Claim& claim = claims_[key];
  claim.fetch = fetch;
  claim.version = info.version;
  claim.order = ++started_;
}

std::optional<Chunk> Prefetcher::Take(const std::string& key, const store::ObjectInfo& info) {
  std::unique_lock table_lock(mutex_);
  const auto claim = claims_.extract(key);
  table_lock.unlock();
  if (!claim || claim.mapped().version != info.version) return std::nullopt;
  Fetch& fetch = *claim.mapped().fetch;
  std::unique_lock lock(fetch.mutex);
  fetch.ended.Wait(lock, [&] { return fetch.content.has_value(); });
  return *fetch.content ? std::optional(**fetch.content) : std::nullopt;
}

}  // namespace shunt::s3
