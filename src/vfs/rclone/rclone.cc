// The rclone mount: any store that the host's rclone can reach.
#include <cctz/time_zone.h>

#include <algorithm>

#include "base/text/unicode.h"
#include "vfs/mount_types.h"
#include "vfs/rclone/replacement.h"
#include "vfs/store/cached_store.h"
#include "vfs/store/listing.h"
#include "vfs/store/store_backend.h"

namespace shunt {
namespace rclone {
namespace {

using store::ObjectEntry;
using store::ObjectInfo;

// Such as a Google Doc, which is made as it is downloaded.
constexpr std::string_view kNoSize = "-1 ";

struct Features {
  bool is_bucket = false;
  bool has_empty_directories = false;
  bool ignores_case = false;
};

ObjectInfo InfoOf(const Json& item, const Features& features) {
  std::chrono::system_clock::time_point time;
  cctz::parse("%Y-%m-%dT%H:%M:%E*S%Ez", item.value("ModTime", ""), cctz::utc_time_zone(), &time);
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  // A bucket's listings have finer times than its single objects.
  const FileTime modified{
      seconds.time_since_epoch().count(),
      features.is_bucket ? 0 : static_cast<std::int32_t>((time - seconds).count())};
  if (item.value("IsDir", false)) return {.is_directory = true};
  const auto size = item.value<std::int64_t>("Size", -1);
  return {false, static_cast<std::uint64_t>(std::max<std::int64_t>(size, 0)), modified,
          fmt::format("{} {}.{}", size, modified.seconds, modified.nanoseconds)};
}

class Remote final : public store::ObjectStore, public std::enable_shared_from_this<Remote> {
 public:
  Remote(RemoteSettings settings, std::shared_ptr<DiskAccount> disk)
      : daemon_(std::make_shared<Daemon>(std::move(settings))), disk_(std::move(disk)) {}

  std::string_view description() const override { return "An rclone mount"; }

  Expected<std::optional<ObjectInfo>> Stat(std::string_view path, Age /*age*/) override {
    const Features features = SHUNT_TRY(LearnFeatures());
    const Expected<Json> answer = CallOn("operations/stat", path);
    if (answer) {
      const Json item = answer->value("item", Json());
      return item.is_object() ? std::optional(InfoOf(item, features)) : std::nullopt;
    }
    // Some stores take a path below a file for an error.
    const std::string_view parent = store::ParentOf(path);
    if (answer.error().code == ENOENT) return std::nullopt;
    if (answer.error().code == EIO && !parent.empty()) {
      const std::optional<ObjectInfo> above = SHUNT_TRY(Stat(parent, Age::kCurrent));
      if (!above || !above->is_directory) return std::nullopt;
    }
    return std::unexpected(answer.error());
  }

  Expected<std::vector<ObjectEntry>> List(std::string_view path) override {
    const Features features = SHUNT_TRY(LearnFeatures());
    store::Listing found;
    SHUNT_TRY(daemon_->List(SHUNT_TRY(ArgumentsFor(path)), [&](const Json& item) {
      const std::string name = item.value("Name", "");
      // Drive lets two files have one name.
      if (store::IsFileName(name) && found.Find(name) == nullptr)
        return found.Put(name, InfoOf(item, features));
      store::Notify(fmt::format("'{}' has no path of its own, and was left out",
                                http::PercentEncode(item.value("Path", ""), "/ ")));
    }));
    return found.Take();
  }

  Expected<std::unique_ptr<store::Source>> Read(std::string_view path,
                                                const ObjectInfo& info) override {
    if (info.version.starts_with(kNoSize))
      return store::MakeSource(Chunk::Own(SHUNT_TRY(daemon_->ReadWhole(std::string(path)))));
    return store::OpenRanged(daemon_, std::string(path), info);
  }

  std::unique_ptr<store::Upload> Write(const store::Target& target) override {
    return Spool(disk_, [self = shared_from_this(), target](const Place& file) {
      return self->Put(file, target);
    });
  }

  Expected<void> MakeDirectory(std::string_view path) override {
    if (!SHUNT_TRY(LearnFeatures()).has_empty_directories)
      return Fail(EOPNOTSUPP, "This store has no empty directories");
    SHUNT_TRY(CallOn("operations/mkdir", path));
    return {};
  }

  Expected<void> Remove(std::string_view path, bool is_directory) override {
    const Features features = SHUNT_TRY(LearnFeatures());
    SHUNT_TRY(CallOn(is_directory ? "operations/rmdir" : "operations/deletefile", path));
    // Or the parent would go with its last file.
    const std::string_view parent = store::ParentOf(path);
    if (!features.is_bucket || !features.has_empty_directories) return {};
    // The root always seems to be there, and making it may need a right to make buckets.
    if (parent.empty()) std::ignore = MakeDirectory(parent);
    if (parent.empty() || SHUNT_TRY(Stat(parent, Age::kCurrent))) return {};
    return MakeDirectory(parent);
  }

  Expected<bool> Copy(std::string_view from, const ObjectInfo& /*info*/,
                      const store::Target& to) override {
    if (from == to.path) return false;
    // The two are one file, which a rename would then remove.
    if (SHUNT_TRY(LearnFeatures()).ignores_case && ToLower(from) == ToLower(to.path))
      return Fail(EOPNOTSUPP, "This store ignores letter case: rename by way of another name");
    SHUNT_TRY(Put({kRoot, std::string(from)}, to));
    return true;
  }

 private:
  Expected<Json> CallOn(std::string_view method, std::string_view path) {
    return daemon_->Call(method, SHUNT_TRY(ArgumentsFor(path)));
  }

  static Expected<Json> ArgumentsFor(std::string_view path) {
    // It shows a control character as a symbol, and escapes that with U+201B.
    const bool is_renamed =
        path.contains("\u201b") ||
        std::ranges::any_of(path, [](unsigned char c) { return c < ' ' || c == 0x7f; });
    if (is_renamed || !IsValidUtf8(path))
      return Fail(EILSEQ, "rclone takes only names in UTF-8, with no control character or U+201B");
    return Json{{"fs", kRoot}, {"remote", path}, {"opt", {{"noMimeType", true}}}};
  }

  Expected<std::string> Put(const Place& source, const store::Target& target) {
    SHUNT_TRY(Replace(*daemon_, *this, source, target, SHUNT_TRY(LearnFeatures()).is_bucket));
    return SHUNT_TRY(Stat(target.path, Age::kCurrent)).value_or(ObjectInfo()).version;
  }

  Expected<Features> LearnFeatures() {
    const std::lock_guard lock(learning_);
    if (features_) return *features_;
    const Json all = SHUNT_TRY(CallOn("operations/fsinfo", "")).value("Features", Json::object());
    return features_.emplace(all.value("BucketBased", false),
                             all.value("CanHaveEmptyDirectories", false),
                             all.value("CaseInsensitive", false));
  }

  const std::shared_ptr<Daemon> daemon_;
  const std::shared_ptr<DiskAccount> disk_;
  TaskMutex learning_;
  std::optional<Features> features_;
};

Expected<BackendPtr> Open(const Settings& config, const MountSetup& setup) {
  RemoteSettings settings{TextOf(config, "remote"), TextOf(config, "config_file"),
                          FindSetting<std::string>(config, "program").value_or("rclone")};
  // rclone would take a name that lacks its colon for a folder of the host.
  if (!settings.remote.contains(':') || !IsValidUtf8(settings.remote))
    return Fail(EINVAL, "remote must look like NAME: or NAME:FOLDER");
  const std::size_t folder = settings.remote.rfind(':') + 1;
  return MakeStoreBackend(store::WithCache(std::make_shared<Remote>(settings, setup.disk)),
                          settings.config_file + settings.remote.substr(0, folder),
                          settings.remote.substr(folder));
}

}  // namespace
}  // namespace rclone

MountType RcloneMountType() {
  using Kind = SettingKey::Kind;
  return {"rclone",
          {{"remote", Kind::kName, /*is_required=*/true},
           {"config_file", Kind::kFile},
           {"program", Kind::kProgram}},
          MountStorage::kOutside,
          rclone::Open};
}

}  // namespace shunt
