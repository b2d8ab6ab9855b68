#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "vfs/store/object_store.h"

namespace shunt::store {

// Fetches small objects side by side, before they are asked for. Thread-safe.
class Prefetcher {
 public:
  static constexpr std::size_t kAhead = 16;

  explicit Prefetcher(std::shared_ptr<ObjectStore> store) : store_(std::move(store)) {}

  // Notes a read, and tells whether it goes on from the one before, as in a walk or a glob.
  bool Continues(const std::string& path);
  void Start(const std::string& path, const ObjectInfo& info);
  // Waits for that version of the object. None if it was not started, or has failed.
  std::optional<Chunk> Take(const std::string& path, const ObjectInfo& info);

 private:
  struct Fetch;
  // Cancels the fetch when it goes.
  struct Claim {
    ~Claim();
    std::shared_ptr<Fetch> fetch;
    std::string version;
    std::uint64_t order = 0;
  };

  const std::shared_ptr<ObjectStore> store_;
  std::mutex mutex_;
  std::string last_read_;
  std::uint64_t started_ = 0;
  std::map<std::string, Claim> claims_;
};

}  // namespace shunt::store
