// From a configuration to the backends that it names.
#include <algorithm>

#include "base/result.h"
#include "base/text/nearest.h"
#include "base/text/path.h"
#include "vfs/dev.h"
#include "vfs/disk/disk.h"
#include "vfs/history.h"
#include "vfs/mount_types.h"
#include "workspace/host/host_store.h"
#include "workspace/state/mounts.h"

namespace shunt::workspace {
namespace {

using Kind = MountPlan::Kind;

Expected<MountPlan> Plan(const std::string& path, const MountConfig& mount,
                         const std::shared_ptr<DiskAccount>& disk) {
  const std::uint64_t device = std::hash<std::string>{}(path) >> 32;
  const Kind outside = mount.overlay ? Kind::kOverlay : Kind::kOutside;
  if (mount.implementation != nullptr) {
    if (mount.vfs != "ram" || !mount.config.empty())
      return Fail("an implementation takes no vfs or config");
    return MountPlan{path, outside, AdaptHostStore(mount.implementation, device)};
  }
  const std::span<const MountType> types = MountTypes();
  const auto type = std::ranges::find(types, mount.vfs, &MountType::name);
  if (type == types.end())
    return Fail("unknown vfs '{}'{}", mount.vfs, SuggestWord(mount.vfs, NamesOf(types)));
  SHUNT_TRY(CheckSettings(mount.config, type->keys));
  if (type->storage == MountStorage::kRam) {
    if (mount.overlay) return Fail("a ram mount has nothing for an overlay to lie over");
    return MountPlan{path, Kind::kRam};
  }
  BackendPtr backend = SHUNT_TRY(type->open(mount.config, {device, disk}));
  if (mount.overlay && !SHUNT_TRY(backend->Lookup({}, "")).info.is_directory())
    return Fail("an overlay needs a folder below it");
  return MountPlan{path, type->storage == MountStorage::kOverlay ? Kind::kOverlay : outside,
                   std::move(backend)};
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
  const auto disk = std::make_shared<DiskAccount>(config.limits.disk);
  for (const auto& [written, mount] : config.mounts) {
    const std::string path = NormalizePath("/", written);
    if (!IsAbsolute(written)) return Fail("mount '{}' is not an absolute path", written);
    if (Has(plans, path) || IsWithin(path, "/dev")) return Fail("mount '{}' is taken", path);
    plans.push_back(SHUNT_TRY(Within("mount " + path, Plan(path, mount, disk))));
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
        return Fail("profile {}: '{}' is not a mount", name, path);
    }
  }
  return plans;
}

std::vector<runtime::MountedFolder> MountedFolders(std::span<const MountPlan> plans) {
  std::vector<runtime::MountedFolder> folders;
  for (const MountPlan& plan : plans) {
    if (const auto* disk = dynamic_cast<const DiskBackend*>(plan.backend.get()))
      folders.push_back({disk->root(), plan.path, plan.kind == Kind::kOutside && !plan.read_only});
  }
  return folders;
}

}  // namespace shunt::workspace
