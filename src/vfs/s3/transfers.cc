#include "vfs/s3/transfers.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/scope_exit.h"
#include "base/tasks/charge.h"
#include "base/tasks/cleanup.h"

namespace shunt::s3 {
namespace {

// Each range is eight times the one before, so `head` costs little and `cat` few requests.
constexpr std::uint64_t kFirstRange = 1 << 20;
constexpr std::uint64_t kLargestRange = std::uint64_t{4} << 30;
constexpr std::uint64_t kRangeGrowth = 8;

// S3 takes 10,000 parts, so they grow.
constexpr std::size_t kFirstPartSize = 8 << 20;
constexpr std::size_t kPartsOfOneSize = 1000;

class ObjectSource final : public store::Source {
 public:
  ObjectSource(std::shared_ptr<Service> service, std::string key, store::ObjectInfo info)
      : service_(std::move(service)), key_(std::move(key)), info_(std::move(info)) {}

  std::uint64_t size() const override { return info_.size; }

  Expected<Chunk> ReadAt(std::uint64_t offset) override {
    for (int failures = 0; offset < start_ || offset >= end();) {
      if (const Expected<void> got = Fetch(offset); !got)
        SHUNT_TRY(service_->BackOff(got.error(), failures));
    }
    return Chunk{held_.bytes.substr(offset - start_), held_.owner};
  }

 private:
  std::uint64_t end() const { return start_ + held_.bytes.size(); }

  Expected<std::unique_ptr<Connection>> AskForRange(std::uint64_t offset) {
    range_ = offset > 0 && offset == end() ? std::min(range_ * kRangeGrowth, kLargestRange)
                                           : kFirstRange;
    const std::uint64_t last = std::min(offset + range_, info_.size) - 1;
    Request request{"GET", key_, {}, {{"range", fmt::format("bytes={}-{}", offset, last)}}};
    if (!info_.version.empty()) request.headers["if-match"] = info_.version;
    std::unique_ptr<Connection> connection = SHUNT_TRY(service_->Begin(request));
    const std::string range = connection->response().Header("content-range");
    if (range.empty() ? offset > 0 : !range.starts_with(fmt::format("bytes {}-", offset))) {
      return Fail(EPROTO, "The server ignored the range that was asked for");
    }
    if (connection->response().body.empty()) return Fail(EPROTO, "The server sent no bytes");
    return connection;
  }

  // A connection is kept only while it is known to stand at end().
  Expected<void> Fetch(std::uint64_t offset) {
    std::unique_ptr<Connection> connection = std::move(connection_);
    if (connection == nullptr || offset != end()) connection = SHUNT_TRY(AskForRange(offset));
    SHUNT_TRY(connection->Receive(1));
    start_ = offset;
    held_ = Chunk::Own(std::exchange(connection->response().body, {}));
    if (connection->response().complete) {
      service_->Release(std::move(connection));
    } else {
      connection_ = std::move(connection);
    }
    return {};
  }

  const std::shared_ptr<Service> service_;
  const std::string key_;
  const store::ObjectInfo info_;
  std::unique_ptr<Connection> connection_;
  std::uint64_t range_ = kFirstRange;
  std::uint64_t start_ = 0;
  Chunk held_;  // The bytes from `start_`.
  const Charge socket_{Resource::kDescriptors, 1};
};

class ObjectUpload final : public store::Upload {
 public:
  ObjectUpload(std::shared_ptr<Service> service, std::string key, std::function<void()> on_finish)
      : service_(std::move(service)), key_(std::move(key)), on_finish_(std::move(on_finish)) {}

  // Parts that are left behind cost money.
  ~ObjectUpload() override {
    if (id_.empty()) return;
    RunCleanup([this] { std::ignore = service_->Begin({"DELETE", key_, {{"uploadId", id_}}}); });
  }

  ObjectUpload(const ObjectUpload&) = delete;
  ObjectUpload& operator=(const ObjectUpload&) = delete;

  std::size_t part_size() const override {
    return kFirstPartSize << (tags_.size() / kPartsOfOneSize);
  }

  Expected<void> SendPart(std::string_view bytes) override {
    tags_.push_back(SHUNT_TRY(SendNext(bytes)));
    return {};
  }

  Expected<void> Finish(std::string_view rest) override {
    const ScopeExit tell(on_finish_);
    if (id_.empty()) {
      SHUNT_TRY(service_->Call({.method = "PUT", .key = key_, .body = rest}));
      return {};
    }
    std::vector<std::string> tags = tags_;
    tags.push_back(SHUNT_TRY(SendNext(rest)));
    std::string list = "<CompleteMultipartUpload>";
    for (std::size_t i = 0; i < tags.size(); ++i) {
      list += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", i + 1,
                          EscapeXml(tags[i]));
    }
    list += "</CompleteMultipartUpload>";
    SHUNT_TRY(service_->Ask({"POST", key_, {{"uploadId", id_}}, {}, list},
                            "CompleteMultipartUploadResult"));
    id_.clear();
    return {};
  }

 private:
  // Returns the part's tag.
  Expected<std::string> SendNext(std::string_view bytes) {
    if (id_.empty()) {
      id_ = SHUNT_TRY(
                service_->Ask({"POST", key_, {{"uploads", ""}}}, "InitiateMultipartUploadResult"))
                .Text("UploadId");
      if (id_.empty()) return Fail(EPROTO, "S3 did not start the upload");
    }
    const std::string number = std::to_string(tags_.size() + 1);
    return SHUNT_TRY(service_->Call(
                         {"PUT", key_, {{"partNumber", number}, {"uploadId", id_}}, {}, bytes}))
        .Header("etag");
  }

  const std::shared_ptr<Service> service_;
  const std::string key_;
  const std::function<void()> on_finish_;
  std::string id_;
  std::vector<std::string> tags_;
};

}  // namespace

std::unique_ptr<store::Source> Download(std::shared_ptr<Service> service, std::string key,
                                        const store::ObjectInfo& info) {
  return std::make_unique<ObjectSource>(std::move(service), std::move(key), info);
}

std::unique_ptr<store::Upload> StartUpload(std::shared_ptr<Service> service, std::string key,
                                           std::function<void()> on_finish) {
  return std::make_unique<ObjectUpload>(std::move(service), std::move(key), std::move(on_finish));
}

}  // namespace shunt::s3
