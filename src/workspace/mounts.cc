#include "workspace/mounts.h"

#include <algorithm>

#include "base/path.h"
#include "workspace/config_errors.h"

namespace shunt::workspace {
namespace {

using Kind = MountPlan::Kind;

constexpr std::uint32_t kTemporaryMode = 01777;

std::string TreeName(Kind kind, const std::string& path) {
  return (kind == Kind::kRam ? "ram " : "overlay ") + path;
}

}  // namespace

MountSet::MountSet(std::vector<MountPlan> plans, std::size_t storage_limit, const Trees& trees)
    : plans_(std::move(plans)), storage_limit_(storage_limit) {
  const auto storage = std::make_shared<StorageAccount>(storage_limit);
  std::vector<Mount> mounts;
  for (const MountPlan& plan : plans_) {
    const auto stored = trees.find(TreeName(plan.kind, plan.path));
    const RamTree tree = stored != trees.end() ? stored->second : RamTree();
    BackendPtr backend = plan.backend;
    if (plan.kind == Kind::kRam) {
      backend = rams_[plan.path] = MakeRamBackend(storage, tree);
      if (plan.holds_tmp && stored == trees.end())
        std::ignore = backend->MakeDirectory("tmp", kTemporaryMode);
    } else if (plan.kind == Kind::kOverlay) {
      backend = overlays_[plan.path] = std::make_shared<Overlay>(plan.backend, storage, tree);
    }
    mounts.push_back({plan.path, std::move(backend), plan.read_only});
  }
  table_ = std::make_shared<const MountTable>(std::move(mounts));
}

MountsPtr MountSet::Table(const std::map<std::string, Mode>& modes) const {
  if (modes.empty()) return table_;
  std::vector<Mount> narrowed(table_->mounts().begin(), table_->mounts().end());
  for (const auto& [path, mode] : modes) {
    std::ranges::find(narrowed, NormalizePath("/", path), &Mount::path)->read_only |=
        mode == Mode::kRead;
  }
  return std::make_shared<const MountTable>(std::move(narrowed));
}

Trees MountSet::Capture() const {
  Trees trees;
  for (const auto& [path, ram] : rams_) trees.emplace(TreeName(Kind::kRam, path), ram->Tree());
  for (const auto& [path, overlay] : overlays_)
    trees.emplace(TreeName(Kind::kOverlay, path), overlay->Tree());
  return trees;
}

Expected<MountSetPtr> MountSet::With(const Trees& trees) const {
  const Trees present = Capture();
  for (const auto& [name, tree] : trees) {
    if (!present.contains(name))
      return Invalid("it holds the files of the mount '{}', which this workspace lacks", name);
    if (name.starts_with("overlay") && !Overlay::Accepts(tree))
      return Invalid("it is damaged: '{}' is incomplete", name);
  }
  return std::make_shared<const MountSet>(plans_, storage_limit_, trees);
}

MountSetPtr MountSet::Throwaway() const {
  // Other sessions go on changing the originals.
  const MountSet copy(plans_, storage_limit_, Capture());
  std::vector<MountPlan> plans = plans_;
  for (MountPlan& plan : plans) {
    if (plan.kind == Kind::kFixed) continue;
    plan.kind = Kind::kOverlay;
    plan.backend = copy.table_->Find(plan.path).backend;
  }
  return std::make_shared<const MountSet>(std::move(plans), storage_limit_, Trees());
}

std::vector<std::string> MountPrefixes(const MountTable& mounts) {
  std::vector<std::string> prefixes;
  for (const Mount& mount : mounts.mounts())
    prefixes.push_back(mount.path == "/" ? mount.path : mount.path + '/');
  return prefixes;
}

}  // namespace shunt::workspace
