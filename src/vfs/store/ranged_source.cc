#include "vfs/store/ranged_source.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/tasks/charge.h"

namespace shunt::store {
namespace {

// Each range is eight times the one before, so `head` costs little and `cat` few requests.
constexpr std::uint64_t kFirstRange = 1 << 20;
constexpr std::uint64_t kLargestRange = std::uint64_t{4} << 30;
constexpr std::uint64_t kRangeGrowth = 8;

std::unexpected<Error> FailOnSize() {
  return Fail(EPROTO,
              "The server sends another size than it lists, as when it decompresses an object");
}

class RangedSource final : public Source {
 public:
  RangedSource(std::shared_ptr<RangeServer> server, std::string path, ObjectInfo info)
      : server_(std::move(server)), path_(std::move(path)), info_(std::move(info)) {}

  std::uint64_t size() const override { return info_.size; }

  Expected<Chunk> ReadAt(std::uint64_t offset) override {
    for (int failures = 0; offset < start_ || offset >= end();) {
      if (const Expected<void> got = Fetch(offset); !got)
        SHUNT_TRY(server_->BackOff(got.error(), failures));
    }
    return Chunk{held_.bytes.substr(offset - start_), held_.owner};
  }

 private:
  std::uint64_t end() const { return start_ + held_.bytes.size(); }

  Expected<ConnectionPtr> AskForRange(std::uint64_t offset) {
    range_ = offset > 0 && offset == end() ? std::min(range_ * kRangeGrowth, kLargestRange)
                                           : kFirstRange;
    const std::uint64_t last = std::min(offset + range_, info_.size) - 1;
    ConnectionPtr connection =
        SHUNT_TRY(server_->BeginRange(path_, info_, fmt::format("bytes={}-{}", offset, last)));
    const http::HttpResponse& response = connection->response();
    const std::string range = response.Header("content-range");
    const std::string size =
        range.empty() ? response.Header("content-length") : range.substr(range.rfind('/') + 1);
    if (!size.empty() && size != "*" && size != std::to_string(info_.size)) return FailOnSize();
    if (range.empty() ? offset > 0 : !range.starts_with(fmt::format("bytes {}-", offset))) {
      return Fail(EPROTO, "The server ignored the range that was asked for");
    }
    if (response.body.empty()) return Fail(EPROTO, "The server sent no bytes");
    return connection;
  }

  // A connection is kept only while it is known to stand at end().
  Expected<void> Fetch(std::uint64_t offset) {
    ConnectionPtr connection = std::move(connection_);
    if (connection == nullptr || offset != end()) connection = SHUNT_TRY(AskForRange(offset));
    http::HttpResponse& response = connection->response();
    SHUNT_TRY(connection->Receive(1));
    // The last bytes are held back until it is known that no more follow.
    const std::uint64_t left = info_.size - offset;
    if (response.body.size() == left) SHUNT_TRY(connection->Receive(left + 1));
    if (response.body.size() > left) return FailOnSize();
    start_ = offset;
    held_ = Chunk::Own(std::exchange(response.body, {}));
    if (response.complete) {
      server_->Release(std::move(connection));
    } else {
      connection_ = std::move(connection);
    }
    return {};
  }

  const std::shared_ptr<RangeServer> server_;
  const std::string path_;
  const ObjectInfo info_;
  ConnectionPtr connection_;
  std::uint64_t range_ = kFirstRange;
  std::uint64_t start_ = 0;
  Chunk held_;  // The bytes from `start_`.
  const Charge socket_{Resource::kDescriptors, 1};
};

}  // namespace

std::unique_ptr<Source> OpenRanged(std::shared_ptr<RangeServer> server, std::string path,
                                   const ObjectInfo& info) {
  return std::make_unique<RangedSource>(std::move(server), std::move(path), info);
}

}  // namespace shunt::store
