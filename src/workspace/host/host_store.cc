#include "workspace/host/host_store.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/tasks/host_call.h"
#include "base/text/path.h"
#include "vfs/store/object_store.h"
#include "vfs/store/store_backend.h"

namespace shunt::workspace {
namespace {

using store::ObjectEntry;
using store::ObjectInfo;
using HostPtr = std::shared_ptr<FileStore>;

// `call` gets the host and the path as the host knows it.
template <typename Call>
auto CallStore(const HostPtr& host, std::string_view path, Call call) {
  auto answer = CallHost(
      [host, name = JoinPath("/", path), work = std::move(call)] { return work(*host, name); });
  using Outcome = typename decltype(answer)::value_type;
  Outcome outcome = answer ? *std::move(answer) : Outcome(std::unexpect, answer.error());
  if (!outcome && outcome.error().code <= 0) outcome.error().code = EIO;
  return outcome;
}

FileTime TimeOf(double seconds) {
  constexpr double kLatest = 1e15;
  constexpr double kNanoseconds = 1e9;
  if (!(std::abs(seconds) < kLatest)) return {};
  const double whole = std::floor(seconds);
  return {static_cast<std::int64_t>(whole),
          static_cast<std::int32_t>(std::min((seconds - whole) * kNanoseconds, kNanoseconds - 1))};
}

Expected<std::optional<ObjectInfo>> StatOf(FileStore& host, const std::string& path) {
  const Expected<FileStatus> status = host.Stat(path);
  if (!status) {
    if (status.error().code == ENOENT || status.error().code == ENOTDIR) return std::nullopt;
    return std::unexpected(status.error());
  }
  return ObjectInfo{status->kind == FileStatus::Kind::kDirectory,
                    std::min<std::uint64_t>(status->size, INT64_MAX), TimeOf(status->modified)};
}

Expected<std::vector<ObjectEntry>> EntriesOf(FileStore& host, const std::string& path) {
  std::vector<ObjectEntry> entries;
  for (std::string& name : SHUNT_TRY(host.List(path))) {
    if (!store::IsFileName(name)) {
      return Fail("The mount listed '{}', which is no file name", name);
    }
    // It may have gone since.
    if (auto info = SHUNT_TRY(StatOf(host, JoinPath(path, name))))
      entries.push_back({std::move(name), *std::move(info)});
  }
  return entries;
}

class HostUpload final : public store::Upload {
 public:
  HostUpload(HostPtr host, std::string_view path) : host_(std::move(host)), path_(path) {}

  Expected<void> Finish(std::string_view rest) override {
    RequireMemory(rest.size());
    return CallStore(
        host_, path_,
        [content = Chunk::Own(std::string(rest))](FileStore& host, const std::string& path) {
          return host.Write(path, content.bytes);
        });
  }

 private:
  const HostPtr host_;
  const std::string path_;
};

class HostStore final : public store::ObjectStore {
 public:
  explicit HostStore(HostPtr host) : host_(std::move(host)) {}

  std::string_view description() const override { return "This mount"; }

  Expected<std::optional<ObjectInfo>> Stat(std::string_view path, Age /*age*/) override {
    return CallStore(host_, path, StatOf);
  }

  Expected<std::vector<ObjectEntry>> List(std::string_view path) override {
    return CallStore(host_, path, EntriesOf);
  }

  Expected<std::unique_ptr<store::Source>> Read(std::string_view path,
                                                const ObjectInfo& info) override {
    RequireMemory(info.size);
    return store::MakeSource(
        Chunk::Own(SHUNT_TRY(CallStore(host_, path, std::mem_fn(&FileStore::Read)))));
  }

  std::unique_ptr<store::Upload> Write(std::string_view path) override {
    return std::make_unique<HostUpload>(host_, path);
  }

  Expected<void> MakeDirectory(std::string_view path) override {
    return CallStore(host_, path, std::mem_fn(&FileStore::MakeDirectory));
  }

  Expected<void> Remove(std::string_view path, bool /*is_directory*/) override {
    return CallStore(host_, path, std::mem_fn(&FileStore::Remove));
  }

 private:
  const HostPtr host_;
};

}  // namespace

BackendPtr AdaptHostStore(std::shared_ptr<FileStore> host, std::uint64_t device) {
  return MakeStoreBackend(std::make_shared<HostStore>(std::move(host)), device);
}

}  // namespace shunt::workspace
