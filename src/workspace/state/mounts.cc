#include "workspace/state/mounts.h"

#include <algorithm>

#include "base/result.h"
#include "base/text/path.h"

namespace shunt::workspace {
namespace {

using Kind = MountPlan::Kind;

constexpr std::uint32_t kTemporaryMode = 01777;

constexpr std::array kOverlayTrees{
    std::pair{"overlay ", &OverlayTrees::changes}, std::pair{"reads ", &OverlayTrees::reads},
    std::pair{"texts ", &OverlayTrees::texts}, std::pair{"reviews ", &OverlayTrees::reviews}};

RamTree TreeNamed(const Trees& trees, const std::string& name) {
  const auto stored = trees.find(name);
  return stored != trees.end() ? stored->second : RamTree();
}

}  // namespace

MountSet::MountSet(std::vector<MountPlan> plans, std::size_t storage_limit, const Trees& trees,
                   bool tracks_lines)
    : plans_(std::move(plans)), storage_limit_(storage_limit) {
  const auto storage = std::make_shared<StorageAccount>(storage_limit);
  std::vector<Mount> mounts;
  for (const MountPlan& plan : plans_) {
    BackendPtr backend = plan.backend;
    if (plan.kind == Kind::kRam) {
      const RamTree tree = TreeNamed(trees, "ram " + plan.path);
      backend = rams_[plan.path] = MakeRamBackend(storage, tree);
      if (plan.holds_tmp && tree.inodes.empty())
        std::ignore = backend->MakeDirectory("tmp", kTemporaryMode);
      if (tracks_lines) rams_[plan.path]->TrackLines();
    } else if (plan.kind == Kind::kOverlay) {
      OverlayTrees stored;
      for (const auto& [prefix, tree] : kOverlayTrees)
        stored.*tree = TreeNamed(trees, prefix + plan.path);
      backend = overlays_[plan.path] = std::make_shared<Overlay>(plan.backend, storage, stored);
      if (tracks_lines) overlays_[plan.path]->TrackLines();
    } else if (plan.kind == Kind::kThrowaway) {
      backend = overlays_[plan.path] = std::make_shared<Overlay>(plan.backend, storage);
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
  return std::make_shared<const MountTable>(std::move(narrowed), table_->moves());
}

Trees MountSet::Capture(bool only_finished) const {
  Trees trees;
  for (const auto& [path, ram] : rams_)
    trees.emplace("ram " + path, only_finished ? ram->FinishedTree() : ram->Tree());
  for (const auto& [path, overlay] : overlays_) {
    const OverlayTrees held = overlay->Trees(only_finished);
    for (const auto& [prefix, tree] : kOverlayTrees) trees.emplace(prefix + path, held.*tree);
  }
  return trees;
}

Expected<MountSetPtr> MountSet::With(const Trees& trees, bool tracks_lines) const {
  const Trees present = Capture();
  for (const auto& [name, tree] : trees) {
    if (!present.contains(name))
      return Fail("it holds the files of the mount '{}', which this workspace lacks", name);
    if (name.starts_with("overlay") && !Overlay::Accepts(tree))
      return Fail("it is damaged: '{}' is incomplete", name);
  }
  return std::make_shared<const MountSet>(plans_, storage_limit_, trees, tracks_lines);
}

MountSetPtr MountSet::Throwaway() const {
  // Other sessions go on changing the originals.
  const MountSet copy(plans_, storage_limit_, Capture());
  std::vector<MountPlan> plans = plans_;
  for (MountPlan& plan : plans) {
    if (plan.kind == Kind::kFixed) continue;
    plan.kind = Kind::kThrowaway;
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
