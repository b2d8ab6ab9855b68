#include "vfs/store/prefetcher.h"

#include <algorithm>

#include "base/tasks/task.h"
#include "base/tasks/thread_pool.h"
#include "base/tasks/wait.h"

namespace shunt::store {
namespace {

constexpr std::uint64_t kLargestObject = 512 << 10;
constexpr std::size_t kMostClaims = 2 * Prefetcher::kAhead;
constexpr std::chrono::seconds kTimeout{20};

// After a failure, whoever needs the file tries again, and reports.
Expected<Chunk> Get(ObjectStore& store, const std::string& path, const ObjectInfo& info) {
  const std::unique_ptr<Source> source = SHUNT_TRY(store.Read(path, info));
  std::string content;
  while (content.size() < source->size())
    content += SHUNT_TRY(source->ReadAt(content.size())).bytes;
  return Chunk::Own(std::move(content));
}

}  // namespace

struct Prefetcher::Fetch {
  void Run(ObjectStore& store, const std::string& path, const ObjectInfo& info) {
    Expected<Chunk> got = Fail(ECANCELED);
    try {
      Task task(*budget);
      const TaskScope scope(task);
      got = Get(store, path, info);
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

bool Prefetcher::Continues(const std::string& path) {
  const std::lock_guard lock(mutex_);
  const std::string before = std::exchange(last_read_, path);
  return !before.empty() && before < path;
}

void Prefetcher::Start(const std::string& path, const ObjectInfo& info) {
  if (info.size == 0 || info.size > kLargestObject || info.version.empty()) return;
  const std::lock_guard lock(mutex_);
  if (claims_.contains(path)) return;
  if (claims_.size() >= kMostClaims) {
    claims_.erase(std::ranges::min_element(claims_, {},
                                           [](const auto& entry) { return entry.second.order; }));
  }
  const auto fetch = std::make_shared<Fetch>();
  if (!RunOnPool([fetch, store = store_, path, info] { fetch->Run(*store, path, info); })) return;
  Claim& claim = claims_[path];
  claim.fetch = fetch;
  claim.version = info.version;
  claim.order = ++started_;
}

std::optional<Chunk> Prefetcher::Take(const std::string& path, const ObjectInfo& info) {
  std::unique_lock table_lock(mutex_);
  const auto claim = claims_.extract(path);
  table_lock.unlock();
  if (!claim || claim.mapped().version != info.version) return std::nullopt;
  Fetch& fetch = *claim.mapped().fetch;
  std::unique_lock lock(fetch.mutex);
  fetch.ended.Wait(lock, [&] { return fetch.content.has_value(); });
  return *fetch.content ? std::optional(**fetch.content) : std::nullopt;
}

}  // namespace shunt::store
