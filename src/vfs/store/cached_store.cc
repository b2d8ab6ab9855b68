#include "vfs/store/cached_store.h"

#include "base/scope_exit.h"
#include "base/text/path.h"
#include "vfs/store/prefetcher.h"
#include "vfs/store/status_cache.h"

namespace shunt::store {
namespace {

using CachePtr = std::shared_ptr<StatusCache>;

class ForgettingUpload final : public Upload {
 public:
  ForgettingUpload(std::unique_ptr<Upload> upload, CachePtr cache, std::string path)
      : upload_(std::move(upload)), cache_(std::move(cache)), path_(std::move(path)) {}

  std::size_t part_size() const override { return upload_->part_size(); }
  Expected<void> SendPart(std::string_view bytes) override { return upload_->SendPart(bytes); }
  Expected<std::string> Finish(std::string_view rest) override {
    const ScopeExit forget([this] { cache_->Forget(path_); });
    return upload_->Finish(rest);
  }

 private:
  const std::unique_ptr<Upload> upload_;
  const CachePtr cache_;
  const std::string path_;
};

class CachedStore final : public ObjectStore {
 public:
  explicit CachedStore(std::shared_ptr<ObjectStore> store) : store_(std::move(store)) {}

  std::string_view description() const override { return store_->description(); }

  Expected<std::optional<ObjectInfo>> Stat(std::string_view path, Age age) override {
    if (!store_->may_be_cached()) return store_->Stat(path, age);
    if (std::optional<StatusCache::Status> known = cache_->Find(path, age))
      return *std::move(known);
    const std::uint64_t ticket = cache_->Ticket();
    StatusCache::Status status = SHUNT_TRY(store_->Stat(path, age));
    cache_->Put(ticket, std::string(path), status, StatusCache::Origin::kAsked);
    return status;
  }

  Expected<std::vector<ObjectEntry>> List(std::string_view path) override {
    const std::uint64_t ticket = cache_->Ticket();
    std::vector<ObjectEntry> entries = SHUNT_TRY(store_->List(path));
    if (!store_->may_be_cached()) return entries;
    for (const auto& [name, info] : entries)
      cache_->Put(ticket, JoinPath(path, name), info, StatusCache::Origin::kListed);
    return entries;
  }

  void ReadAheadOf(std::string_view path, const MayRead& may_read) override {
    if (!prefetcher_.Continues(std::string(path))) return;
    for (const ObjectEntry& next : cache_->ListedAfter(path, Prefetcher::kAhead)) {
      if (may_read(next.name)) prefetcher_.Start(next.name, next.info);
    }
  }

  Expected<std::unique_ptr<Source>> Read(std::string_view path, const ObjectInfo& info) override {
    if (std::optional<Chunk> content = prefetcher_.Take(std::string(path), info))
      return MakeSource(*std::move(content));
    return store_->Read(path, info);
  }

  std::unique_ptr<Upload> Write(const Target& target) override {
    return std::make_unique<ForgettingUpload>(store_->Write(target), cache_, target.path);
  }

  Expected<void> MakeDirectory(std::string_view path) override {
    const ScopeExit forget([&] { cache_->Forget(path); });
    return store_->MakeDirectory(path);
  }

  Expected<void> Remove(std::string_view path, bool is_directory) override {
    const ScopeExit forget([&] { cache_->Forget(path); });
    return store_->Remove(path, is_directory);
  }

  Expected<bool> Copy(std::string_view from, const ObjectInfo& info, const Target& to) override {
    const ScopeExit forget([&] { cache_->Forget(to.path); });
    return store_->Copy(from, info, to);
  }

 private:
  const std::shared_ptr<ObjectStore> store_;
  const CachePtr cache_ = std::make_shared<StatusCache>();
  Prefetcher prefetcher_{store_};
};

}  // namespace

std::shared_ptr<ObjectStore> WithCache(std::shared_ptr<ObjectStore> store) {
  return std::make_shared<CachedStore>(std::move(store));
}

}  // namespace shunt::store
