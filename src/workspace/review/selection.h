#pragma once

#include <span>
#include <string>
#include <vector>

#include "workspace/review/git_roles.h"
#include "workspace/state/mounts.h"

namespace shunt::workspace {

// The paths that a review, an apply or a discard is about, each with its subtree.
class Scope {
 public:
  // With no paths, everything. Each must lie in an overlay mount, or hold one.
  static Expected<Scope> Of(const MountSet& mounts, std::span<const std::string> paths);

  std::span<const std::string> tops() const { return tops_; }
  bool Holds(std::string_view path) const;
  bool Meets(std::string_view directory) const;
  // Whether one of the paths is `directory`, or lies in it.
  bool ReachesInto(std::string_view directory) const;

 private:
  std::vector<std::string> tops_;
};

// The changes of one overlay that an apply of a scope would make.
struct Selection {
  std::string PathOf(const OverlayChange& change) const;

  std::string mount;
  Overlay* overlay;
  // Sorted. It includes the new directories above the scope that the others need.
  std::vector<OverlayChange> changes;
  std::vector<GitRole> roles;        // One for each.
  std::vector<std::string> ignored;  // The paths that are left out, sorted.
};

// One for each overlay that the scope meets. It runs in a task.
Expected<std::vector<Selection>> Select(const MountSet& mounts, const Scope& scope,
                                        bool with_ignored);

}  // namespace shunt::workspace
