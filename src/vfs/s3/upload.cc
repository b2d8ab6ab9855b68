#include "vfs/s3/upload.h"

#include <fmt/core.h>

#include "base/tasks/cleanup.h"
#include "vfs/s3/traits.h"

namespace shunt::s3 {
namespace {

constexpr std::size_t kMostParts = 10'000;

class ObjectUpload final : public store::Upload {
 public:
  ObjectUpload(std::shared_ptr<Service> service, store::Target target)
      : service_(std::move(service)), target_(std::move(target)) {}

  // Parts that are left behind cost money.
  ~ObjectUpload() override {
    if (id_.empty()) return;
    RunCleanup([this] { std::ignore = service_->Begin({"DELETE", key(), {{"uploadId", id_}}}); });
  }

  ObjectUpload(const ObjectUpload&) = delete;
  ObjectUpload& operator=(const ObjectUpload&) = delete;

  // R2 takes only parts of one size.
  std::size_t part_size() const override { return service_->settings().part_size; }

  Expected<void> SendPart(std::string_view bytes) override {
    tags_.push_back(SHUNT_TRY(SendNext(bytes)));
    return {};
  }

  Expected<std::string> Finish(std::string_view rest) override {
    Headers headers = ConditionFor(target_);
    if (id_.empty()) {
      headers.merge(SHUNT_TRY(Traits(rest)));
      return SHUNT_TRY(service_->Call({"PUT", key(), {}, headers, rest})).Header("etag");
    }
    std::vector<std::string> tags = tags_;
    tags.push_back(SHUNT_TRY(SendNext(rest)));
    std::string list = "<CompleteMultipartUpload>";
    for (std::size_t i = 0; i < tags.size(); ++i) {
      list += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", i + 1,
                          EscapeXml(tags[i]));
    }
    list += "</CompleteMultipartUpload>";
    const XmlElement result = SHUNT_TRY(service_->Ask(
        {"POST", key(), {{"uploadId", id_}}, headers, list}, "CompleteMultipartUploadResult"));
    id_.clear();
    return result.Text("ETag");
  }

 private:
  const std::string& key() const { return target_.path; }

  Expected<Headers> Traits(std::string_view start) {
    Headers traits = SHUNT_TRY(TraitsFor(*service_, target_));
    FitEncoding(traits, start);
    return traits;
  }

  // Returns the part's tag.
  Expected<std::string> SendNext(std::string_view bytes) {
    if (tags_.size() >= kMostParts)
      return Fail(EFBIG, "S3 takes 10,000 parts, so this file needs a larger part_mib");
    if (id_.empty()) {
      id_ = SHUNT_TRY(service_->Ask({"POST", key(), {{"uploads", ""}}, SHUNT_TRY(Traits(bytes))},
                                    "InitiateMultipartUploadResult"))
                .Text("UploadId");
      if (id_.empty()) return Fail(EPROTO, "S3 did not start the upload");
    }
    const std::string number = std::to_string(tags_.size() + 1);
    return SHUNT_TRY(service_->Call(
                         {"PUT", key(), {{"partNumber", number}, {"uploadId", id_}}, {}, bytes}))
        .Header("etag");
  }

  const std::shared_ptr<Service> service_;
  const store::Target target_;
  std::string id_;
  std::vector<std::string> tags_;
};

}  // namespace

std::unique_ptr<store::Upload> StartUpload(std::shared_ptr<Service> service, store::Target target) {
  return std::make_unique<ObjectUpload>(std::move(service), std::move(target));
}

Expected<Headers> TraitsFor(Service& service, const store::Target& target) {
  if (target.traits_from.empty()) return GuessTraits(target.path);
  Expected<Headers> traits = ReadTraits(service, target.traits_from);
  // If that was the object to replace, the condition fails.
  return !traits && traits.error().code == ENOENT ? GuessTraits(target.path) : traits;
}

Headers ConditionFor(const store::Target& target) {
  if (!target.replaces) return {{"if-none-match", "*"}};
  if (target.replaces->empty()) return {};
  return {{"if-match", *target.replaces}};
}

}  // namespace shunt::s3
