#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "policy/rules/rules.h"
#include "vfs/gate.h"
#include "vfs/mount_table.h"

namespace shunt::policy {

// A repository's .git holds every file that git tracks, and git takes a file that it cannot see for
// deleted. So a session is refused the .git of a repository that tracks a file which its profile
// hides or denies. Each repository is looked at once in the guard's life. Thread-safe.
class RepositoryGuard {
 public:
  // Both outlive it.
  RepositoryGuard(const Rules& rules, const MountTable& mounts) : rules_(rules), mounts_(mounts) {}

  std::optional<Refusal> Judge(FileOp op, std::string_view path);

 private:
  // Why `git_directory` is closed, or nothing.
  std::string Inspect(const std::string& git_directory) const;

  const Rules& rules_;
  const MountTable& mounts_;
  std::mutex mutex_;
  std::map<std::string, std::string, std::less<>> reasons_;
};

}  // namespace shunt::policy
