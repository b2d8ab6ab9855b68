// From a configuration to the backends that it names.
#include <algorithm>

#include "base/nearest.h"
#include "base/path.h"
#include "vfs/dev.h"
#include "vfs/disk.h"
#include "vfs/history.h"
#include "vfs/s3/s3.h"
#include "workspace/config_errors.h"
#include "workspace/host_store.h"
#include "workspace/mounts.h"

namespace shunt::workspace {
namespace {

using Kind = MountPlan::Kind;

Expected<BackendPtr> OpenFolder(const MountConfig& mount) {
  SHUNT_TRY(CheckSettings(mount.config, {"root"}, {}));
  const std::string& root = mount.config.at("root");
  auto disk = MakeDiskBackend(root);
  if (!disk) return Invalid("{}: {}", root, disk.error().Message());
  if (mount.vfs == "overlay" && !(*disk)->List({}, ""))
    return Invalid("{}: it is not a folder that can be read", root);
  return *std::move(disk);
}

Expected<BackendPtr> OpenBucket(const MountConfig& mount, std::uint64_t device) {
  SHUNT_TRY(CheckSettings(mount.config, {"bucket"},
                          {"region", "endpoint_url", "path_style", "key_prefix",
                           "aws_access_key_id", "aws_secret_access_key", "aws_session_token"}));
  Result<BackendPtr> bucket = MakeS3Backend(mount.config, device);
  if (!bucket) return Invalid("{}", bucket.error().Message());
  return *std::move(bucket);
}

Expected<MountPlan> Plan(const std::string& path, const MountConfig& mount) {
  const std::uint64_t device = std::hash<std::string>{}(path) >> 32;
  if (mount.implementation != nullptr) {
    if (mount.vfs != "ram" || !mount.config.empty())
      return Invalid("an implementation takes no vfs or config");
    return MountPlan{path, Kind::kOutside, AdaptHostStore(mount.implementation, device)};
  }
  if (mount.vfs == "ram") {
    SHUNT_TRY(CheckSettings(mount.config, {}, {}));
    return MountPlan{path, Kind::kRam};
  }
  if (mount.vfs == "disk") return MountPlan{path, Kind::kOutside, SHUNT_TRY(OpenFolder(mount))};
  if (mount.vfs == "overlay") return MountPlan{path, Kind::kOverlay, SHUNT_TRY(OpenFolder(mount))};
  if (mount.vfs == "s3")
    return MountPlan{path, Kind::kOutside, SHUNT_TRY(OpenBucket(mount, device))};
  return Invalid("unknown vfs '{}'{}", mount.vfs,
                 SuggestWord(mount.vfs, {"ram", "disk", "overlay", "s3"}));
}

bool Has(const std::vector<MountPlan>& plans, std::string_view path) {
  return std::ranges::find(plans, path, &MountPlan::path) != plans.end();
}

}  // namespace

Expected<std::vector<MountPlan>> PlanMounts(const WorkspaceConfig& config) {
  static const BackendPtr kDevices = MakeDevBackend();
  static const BackendPtr kHistory = MakeHistoryBackend();
  std::vector<MountPlan> plans{{"/dev", Kind::kFixed, kDevices},
                               {"/.bash_history", Kind::kFixed, kHistory, true}};
  for (const auto& [written, mount] : config.mounts) {
    const std::string path = NormalizePath("/", written);
    if (!IsAbsolute(written)) return Invalid("mount '{}' is not an absolute path", written);
    if (Has(plans, path) || IsWithin(path, "/dev")) return Invalid("mount '{}' is taken", path);
    plans.push_back(SHUNT_TRY(Within("mount " + path, Plan(path, mount))));
    plans.back().read_only = mount.mode.value_or(config.mode) == Mode::kRead;
  }
  const bool read_only = config.mode == Mode::kRead;
  if (!Has(plans, "/")) {
    plans.push_back({"/", Kind::kRam, nullptr, read_only, /*holds_tmp=*/true});
  } else if (!Has(plans, "/tmp")) {
    plans.push_back({"/tmp", Kind::kRam, nullptr, read_only});
  }
  for (const auto& [name, profile] : config.profiles) {
    for (const auto& [path, mode] : profile.mounts) {
      if (!Has(plans, NormalizePath("/", path)))
        return Invalid("profile {}: '{}' is not a mount", name, path);
    }
  }
  return plans;
}

}  // namespace shunt::workspace
