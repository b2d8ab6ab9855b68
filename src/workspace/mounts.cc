#include "workspace/mounts.h"

#include <algorithm>

#include "base/nearest.h"
#include "base/path.h"
#include "vfs/dev.h"
#include "vfs/disk.h"
#include "vfs/history.h"
#include "vfs/ram.h"
#include "workspace/config_errors.h"

namespace shunt::workspace {
namespace {

constexpr std::uint32_t kTemporaryMode = 01777;

Expected<BackendPtr> MakeBackend(const MountConfig& mount,
                                 const std::shared_ptr<StorageAccount>& storage) {
  if (mount.vfs == "ram") {
    SHUNT_TRY(CheckSettings(mount.config, {}, {}));
    return MakeRamBackend(storage);
  }
  if (mount.vfs == "disk") {
    SHUNT_TRY(CheckSettings(mount.config, {"root"}, {}));
    const std::string& root = mount.config.at("root");
    Result<BackendPtr> disk = MakeDiskBackend(root);
    if (!disk) return Invalid("{}: {}", root, disk.error().Message());
    return *std::move(disk);
  }
  return Invalid("unknown vfs '{}'{}", mount.vfs, SuggestWord(mount.vfs, {"ram", "disk"}));
}

bool Has(const std::vector<Mount>& mounts, std::string_view path) {
  return std::ranges::find(mounts, path, &Mount::path) != mounts.end();
}

}  // namespace

Expected<MountsPtr> MakeMounts(const WorkspaceConfig& config) {
  static const BackendPtr kDevices = MakeDevBackend();
  static const BackendPtr kHistory = MakeHistoryBackend();
  const auto storage = std::make_shared<StorageAccount>(config.limits.storage);
  const bool read_only = config.mode == Mode::kRead;

  std::vector<Mount> mounts{{"/dev", kDevices}, {"/.bash_history", kHistory, true}};
  for (const auto& [written, mount] : config.mounts) {
    const std::string path = NormalizePath("/", written);
    if (!IsAbsolute(written)) return Invalid("mount '{}' is not an absolute path", written);
    if (Has(mounts, path) || IsWithin(path, "/dev")) return Invalid("mount '{}' is taken", path);
    mounts.push_back({path, SHUNT_TRY(Within("mount " + path, MakeBackend(mount, storage))),
                      mount.mode.value_or(config.mode) == Mode::kRead});
  }
  if (!Has(mounts, "/")) {
    const BackendPtr root = MakeRamBackend(storage);
    if (!root->MakeDirectory("tmp", kTemporaryMode)) return Invalid("cannot make /tmp");
    mounts.push_back({"/", root, read_only});
  } else if (!Has(mounts, "/tmp")) {
    mounts.push_back({"/tmp", MakeRamBackend(storage), read_only});
  }
  return std::make_shared<const MountTable>(std::move(mounts));
}

Expected<MountsPtr> NarrowMounts(const MountsPtr& mounts,
                                 const std::map<std::string, Mode>& modes) {
  if (modes.empty()) return mounts;
  std::vector<Mount> narrowed(mounts->mounts().begin(), mounts->mounts().end());
  for (const auto& [path, mode] : modes) {
    const auto mount = std::ranges::find(narrowed, NormalizePath("/", path), &Mount::path);
    if (mount == narrowed.end()) return Invalid("'{}' is not a mount", path);
    mount->read_only |= mode == Mode::kRead;
  }
  return std::make_shared<const MountTable>(std::move(narrowed));
}

std::vector<std::string> MountPrefixes(const MountTable& mounts) {
  std::vector<std::string> prefixes;
  for (const Mount& mount : mounts.mounts())
    prefixes.push_back(mount.path == "/" ? mount.path : mount.path + '/');
  return prefixes;
}

}  // namespace shunt::workspace
