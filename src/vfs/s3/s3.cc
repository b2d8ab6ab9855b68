#include "vfs/s3/s3.h"

#include <fmt/core.h>

#include <ctime>

#include "base/tasks/budget.h"
#include "base/text/text.h"
#include "vfs/mount_types.h"
#include "vfs/s3/upload.h"
#include "vfs/store/cached_store.h"
#include "vfs/store/listing.h"
#include "vfs/store/store_backend.h"

namespace shunt {
namespace s3 {
namespace {

using store::ObjectEntry;
using store::ObjectInfo;
using Status = std::optional<ObjectInfo>;

constexpr std::size_t kLongestKey = 1024;
constexpr std::uint64_t kLargestCopy = std::uint64_t{5} << 30;

// Whole seconds, which is all that a header has.
FileTime ParseTime(const std::string& text, const char* format) {
  static const locale_t kEnglish = newlocale(LC_TIME_MASK, "C", nullptr);
  std::tm parts{};
  if (strptime_l(text.c_str(), format, &parts, kEnglish) == nullptr) return {};
  return {timegm(&parts)};
}

Expected<ObjectInfo> FileOf(std::string_view size, FileTime modified, std::string version) {
  const std::optional<std::int64_t> bytes = ParseInteger(size);
  if (bytes.value_or(-1) < 0) return Fail(EPROTO, "S3 gave no size for an object");
  return ObjectInfo{false, static_cast<std::uint64_t>(*bytes), modified, std::move(version)};
}

// A directory is a prefix that some key has. An empty one is an empty object named "PREFIX/".
class Bucket final : public store::ObjectStore {
 public:
  explicit Bucket(BucketSettings settings)
      : service_(std::make_shared<Service>(std::move(settings))) {}

  std::string_view description() const override { return "An S3 mount"; }

  Expected<Status> Stat(std::string_view path, Age /*age*/) override { return Examine(path); }

  Expected<std::vector<ObjectEntry>> List(std::string_view path) override {
    const std::string prefix = PrefixOf(path);
    store::Listing found;
    for (std::string token;;) {
      const XmlElement page = SHUNT_TRY(ListPage(prefix, token, "1000"));
      SHUNT_TRY(AddEntries(page, prefix, found));
      if (page.Text("IsTruncated") != "true") break;
      const std::string before = std::exchange(token, page.Text("NextContinuationToken"));
      if (token.empty() || token == before) return Fail(EPROTO, "S3 cut a listing short");
    }
    return found.Take();
  }

  Expected<std::unique_ptr<store::Source>> Read(std::string_view path,
                                                const ObjectInfo& info) override {
    return store::OpenRanged(service_, KeyOf(path), info);
  }

  std::unique_ptr<store::Upload> Write(const store::Target& target) override {
    return StartUpload(service_, WithKeys(target));
  }

  Expected<void> MakeDirectory(std::string_view path) override {
    SHUNT_TRY(service_->Call({"PUT", PrefixOf(path)}));
    return {};
  }

  Expected<void> Remove(std::string_view path, bool is_directory) override {
    // What List() leaves out is in the directory all the same.
    if (is_directory && SHUNT_TRY(Probe(path)) == Content::kKeys) return Fail(ENOTEMPTY);
    SHUNT_TRY(service_->Call({"DELETE", is_directory ? PrefixOf(path) : KeyOf(path)}));
    // Or the parent would go with its last key.
    const std::string_view parent = store::ParentOf(path);
    if (parent.empty() || SHUNT_TRY(Probe(parent)) != Content::kNothing) return {};
    return MakeDirectory(parent);
  }

  Expected<bool> Copy(std::string_view from, const ObjectInfo& info,
                      const store::Target& to) override {
    if (info.size > kLargestCopy) return false;
    // Many a server obeys a condition on an upload, but not on a copy.
    if (to.replaces && info.size <= service_->settings().part_size) return false;
    const std::string source =
        http::PercentEncode(fmt::format("/{}/{}", service_->settings().bucket, KeyOf(from)), "/");
    // A copy keeps neither the storage class nor the encryption by itself.
    Headers headers = SHUNT_TRY(TraitsFor(*service_, WithKeys(to)));
    if (to.traits_from != from) {
      // Whether that still holds depends on the bytes.
      if (headers.contains("content-encoding")) return false;
      headers["x-amz-tagging-directive"] = "REPLACE";
    } else {
      headers.erase("x-amz-tagging");
    }
    headers.merge(ConditionFor(to));
    headers["x-amz-metadata-directive"] = "REPLACE";
    headers["x-amz-copy-source"] = source;
    if (!info.version.empty()) headers["x-amz-copy-source-if-match"] = info.version;
    SHUNT_TRY(service_->Ask({"PUT", KeyOf(to.path), {}, headers}, "CopyObjectResult"));
    return true;
  }

 private:
  enum class Content { kNothing, kMarker, kKeys };

  std::string KeyOf(std::string_view path) const {
    return service_->settings().prefix + std::string(path);
  }
  std::string PrefixOf(std::string_view path) const {
    return KeyOf(path) + (path.empty() ? "" : "/");
  }

  store::Target WithKeys(const store::Target& target) const {
    return {KeyOf(target.path), target.replaces,
            target.traits_from.empty() ? "" : KeyOf(target.traits_from)};
  }

  Expected<XmlElement> ListPage(const std::string& prefix, const std::string& token,
                                const char* most) {
    Request request{"GET",
                    "",
                    {{"list-type", "2"},
                     {"delimiter", "/"},
                     {"encoding-type", "url"},
                     {"max-keys", most},
                     {"prefix", prefix}}};
    if (!token.empty()) request.query["continuation-token"] = token;
    return service_->Ask(request, "ListBucketResult");
  }

  // None for an element that is no entry.
  static std::optional<std::string> KeyIn(const XmlElement& element, bool encoded) {
    if (element.name != "Contents" && element.name != "CommonPrefixes") return std::nullopt;
    const std::string key = element.Text(element.name == "Contents" ? "Key" : "Prefix");
    return encoded ? Decode(key) : key;
  }

  static bool IsEncoded(const XmlElement& page) { return page.Text("EncodingType") == "url"; }

  Expected<Content> Probe(std::string_view path) {
    const std::string prefix = PrefixOf(path);
    Content content = Content::kNothing;
    // A page may be empty though more follow, as after many deletions.
    std::string token;
    do {
      const XmlElement page = SHUNT_TRY(ListPage(prefix, token, "2"));
      for (const XmlElement& element : page.children) {
        const std::optional<std::string> key = KeyIn(element, IsEncoded(page));
        if (key && key != prefix) return Content::kKeys;
        if (key) content = Content::kMarker;
      }
      token = page.Text("NextContinuationToken");
    } while (!token.empty());
    return content;
  }

  Expected<Status> Examine(std::string_view path) {
    if (KeyOf(path).size() > kLongestKey) return Fail(ENAMETOOLONG);
    const Expected<HttpResponse> head = service_->Call({"HEAD", KeyOf(path)});
    if (!head) {
      // A refused HEAD has no body to say why. A refused listing has.
      if (head.error().code == EIO) return std::unexpected(head.error());
      if (SHUNT_TRY(Probe(path)) != Content::kNothing) return ObjectInfo{.is_directory = true};
      if (head.error().code != ENOENT) return std::unexpected(head.error());
      return std::nullopt;
    }
    ObjectInfo file = SHUNT_TRY(FileOf(head->Header("content-length"),
                                       ParseTime(head->Header("last-modified"), "%a, %d %b %Y %T"),
                                       head->Header("etag")));
    // Some programs mark a directory with an empty object of its name.
    if (file.size == 0 && Probe(path) == Content::kKeys) return ObjectInfo{.is_directory = true};
    return file;
  }

  static Expected<void> AddEntries(const XmlElement& page, const std::string& prefix,
                                   store::Listing& found) {
    const bool encoded = IsEncoded(page);
    for (const XmlElement& element : page.children) {
      const std::optional<std::string> key = KeyIn(element, encoded);
      if (!key || key == prefix) continue;
      if (!key->starts_with(prefix)) return Fail(EPROTO, "S3 listed a key of another directory");
      ObjectInfo info{.is_directory = key->ends_with('/')};
      const std::string name =
          key->substr(prefix.size(), key->size() - prefix.size() - (info.is_directory ? 1 : 0));
      if (!info.is_directory) {
        info =
            SHUNT_TRY(FileOf(element.Text("Size"), ParseTime(element.Text("LastModified"), "%FT%T"),
                             element.Text("ETag")));
      }
      // An object is listed before the prefix of the same name.
      const ObjectInfo* same = found.Find(name);
      if (!store::IsFileName(name) || (same != nullptr && same->size > 0)) {
        store::Notify(fmt::format("the S3 key '{}' has no path, and was left out",
                                  http::PercentEncode(*key, "/ ")));
        continue;
      }
      found.Put(name, std::move(info));
    }
    return {};
  }

  const std::shared_ptr<Service> service_;
};

}  // namespace
}  // namespace s3

Expected<BackendPtr> MakeS3Backend(const Settings& config) {
  const s3::BucketSettings settings = SHUNT_TRY(s3::BucketSettings::Read(config));
  return MakeStoreBackend(store::WithCache(std::make_shared<s3::Bucket>(settings)),
                          settings.host + settings.base_path, settings.prefix);
}

MountType S3MountType() {
  using Kind = SettingKey::Kind;
  return {"s3",
          {{"bucket", Kind::kName, /*is_required=*/true},
           {"region", Kind::kText},
           {"endpoint_url"},
           {"path_style", Kind::kFlag},
           {"key_prefix", Kind::kText},
           {"aws_access_key_id"},
           {"aws_secret_access_key"},
           {"aws_session_token", Kind::kText},
           {"profile"},
           {"anonymous", Kind::kFlag},
           {"part_mib"}},
          MountStorage::kOutside,
          [](const Settings& settings, const MountSetup& /*setup*/) {
            return MakeS3Backend(settings);
          }};
}

}  // namespace shunt
