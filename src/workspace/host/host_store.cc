#include "workspace/host/host_store.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/tasks/host_call.h"
#include "base/text/path.h"
#include "vfs/store/cached_store.h"
#include "vfs/store/store_backend.h"

namespace shunt::workspace {
namespace {

using store::ObjectEntry;
using store::ObjectInfo;
using HostPtr = std::shared_ptr<FileStore>;

constexpr std::uint64_t kLargestReadWhole = 1 << 20;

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

ObjectInfo InfoOf(const FileStatus& status) {
  return {status.kind == FileStatus::Kind::kDirectory,
          std::min<std::uint64_t>(status.size, INT64_MAX), TimeOf(status.modified)};
}

Expected<void> CheckName(const std::string& name) {
  if (store::IsFileName(name)) return {};
  return Fail("The mount listed '{}', which is no file name", name);
}

Expected<std::optional<ObjectInfo>> StatOf(FileStore& host, const std::string& path) {
  const Expected<FileStatus> status = host.Stat(path);
  if (!status) {
    if (status.error().code == ENOENT || status.error().code == ENOTDIR) return std::nullopt;
    return std::unexpected(status.error());
  }
  return InfoOf(*status);
}

Expected<std::vector<ObjectEntry>> EntriesOf(FileStore& host, const std::string& path) {
  std::vector<ObjectEntry> entries;
  for (std::string& name : SHUNT_TRY(host.List(path))) {
    SHUNT_TRY(CheckName(name));
    // It may have gone since.
    if (auto info = SHUNT_TRY(StatOf(host, JoinPath(path, name))))
      entries.push_back({std::move(name), *std::move(info)});
  }
  return entries;
}

Expected<std::vector<ObjectEntry>> ScanOf(FileStore& host, const std::string& path) {
  std::vector<ObjectEntry> entries;
  for (DirectoryEntry& entry : SHUNT_TRY(host.Scan(path))) {
    SHUNT_TRY(CheckName(entry.name));
    entries.push_back({std::move(entry.name), InfoOf(entry.status)});
  }
  return entries;
}

class HostRanges final : public store::Source {
 public:
  HostRanges(HostPtr host, std::string_view path, std::uint64_t size)
      : host_(std::move(host)), path_(path), size_(size) {}

  std::uint64_t size() const override { return size_; }

  Expected<Chunk> ReadAt(std::uint64_t offset) override {
    constexpr std::uint64_t kRange = 1 << 20;
    if (offset < start_ || offset >= start_ + held_.bytes.size()) {
      const std::size_t wanted = std::min(size_ - offset, kRange);
      std::string bytes =
          SHUNT_TRY(CallStore(host_, path_, [=](FileStore& host, const std::string& path) {
            return host.ReadRange(path, offset, wanted);
          }));
      if (bytes.empty() || bytes.size() > wanted) {
        return Fail(EIO,
                    fmt::format("The mount gave {} bytes for a range of {}", bytes.size(), wanted));
      }
      start_ = offset;
      held_ = Chunk::Own(std::move(bytes));
    }
    return Chunk{held_.bytes.substr(offset - start_), held_.owner};
  }

 private:
  const HostPtr host_;
  const std::string path_;
  const std::uint64_t size_;
  std::uint64_t start_ = 0;
  Chunk held_;  // The bytes from `start_`.
};

class HostUpload final : public store::Upload {
 public:
  HostUpload(HostPtr host, std::string_view path) : host_(std::move(host)), path_(path) {}

  Expected<std::string> Finish(std::string_view rest) override {
    RequireMemory(rest.size());
    SHUNT_TRY(CallStore(
        host_, path_,
        [content = Chunk::Own(std::string(rest))](FileStore& host, const std::string& path) {
          return host.Write(path, content.bytes);
        }));
    return "";
  }

 private:
  const HostPtr host_;
  const std::string path_;
};

class HostStore final : public store::ObjectStore {
 public:
  explicit HostStore(HostPtr host) : host_(std::move(host)) {}

  std::string_view description() const override { return "This mount"; }
  bool may_be_cached() const override { return has_scanned_; }

  Expected<std::optional<ObjectInfo>> Stat(std::string_view path, Age /*age*/) override {
    return CallStore(host_, path, StatOf);
  }

  Expected<std::vector<ObjectEntry>> List(std::string_view path) override {
    if (may_scan_) {
      Expected<std::vector<ObjectEntry>> entries = CallStore(host_, path, ScanOf);
      if (entries) has_scanned_ = true;
      if (entries || entries.error().code != ENOSYS) return entries;
      may_scan_ = false;
    }
    return CallStore(host_, path, EntriesOf);
  }

  Expected<std::unique_ptr<store::Source>> Read(std::string_view path,
                                                const ObjectInfo& info) override {
    if (may_read_ranges_ && info.size > kLargestReadWhole) {
      auto ranges = std::make_unique<HostRanges>(host_, path, info.size);
      const Expected<Chunk> first = ranges->ReadAt(0);
      if (first) return ranges;
      if (first.error().code != ENOSYS) return std::unexpected(first.error());
      may_read_ranges_ = false;
    }
    RequireMemory(info.size);
    return store::MakeSource(
        Chunk::Own(SHUNT_TRY(CallStore(host_, path, std::mem_fn(&FileStore::Read)))));
  }

  std::unique_ptr<store::Upload> Write(const store::Target& target) override {
    return std::make_unique<HostUpload>(host_, target.path);
  }

  Expected<void> MakeDirectory(std::string_view path) override {
    return CallStore(host_, path, std::mem_fn(&FileStore::MakeDirectory));
  }

  Expected<void> Remove(std::string_view path, bool /*is_directory*/) override {
    return CallStore(host_, path, std::mem_fn(&FileStore::Remove));
  }

 private:
  const HostPtr host_;
  std::atomic<bool> may_scan_{true};
  std::atomic<bool> has_scanned_{false};
  std::atomic<bool> may_read_ranges_{true};
};

}  // namespace

BackendPtr AdaptHostStore(std::shared_ptr<FileStore> host, std::uint64_t device) {
  return MakeStoreBackend(store::WithCache(std::make_shared<HostStore>(std::move(host))), device);
}

}  // namespace shunt::workspace
