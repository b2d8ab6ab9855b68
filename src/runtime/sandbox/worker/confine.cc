// The walls around the filter: no privilege, and Landlock.
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>

#include "runtime/sandbox/worker/worker.h"

namespace shunt::runtime::sandbox {
namespace {

using Capabilities = std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3>;

// In a container, root often may not look into another user's processes, as the broker must.
bool CanServeAnotherUser() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  Capabilities held{};
  constexpr std::uint32_t kNeeded = CAP_TO_MASK(CAP_SETUID) | CAP_TO_MASK(CAP_SETGID) |
                                    CAP_TO_MASK(CAP_SYS_PTRACE) | CAP_TO_MASK(CAP_DAC_OVERRIDE) |
                                    CAP_TO_MASK(CAP_KILL);
  return syscall(SYS_capget, &header, held.data()) == 0 && (held[0].effective & kNeeded) == kNeeded;
}

void DropPrivilege() {
  constexpr id_t kNobody = 65534;
  // A user namespace may have no such user.
  if (geteuid() == 0 && CanServeAnotherUser() && setgroups(0, nullptr) == 0 &&
      setresgid(kNobody, kNobody, kNobody) == 0) {
    Require(setresuid(kNobody, kNobody, kNobody) == 0, "give up root");
  }
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  const Capabilities none{};
  Require(syscall(SYS_capset, &header, none.data()) == 0 &&
              prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0,
          "give up capabilities");
}

// Programs get all their files from the broker. So the kernel need open none for them, except to
// execute it.
UniqueFd MakeRuleset(std::span<char* const> executable) {
  const long version =
      syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  Require(version > 0, "use Landlock",
          "It needs Linux 5.19 or later, with `landlock` among its security modules");
  // By version, how many kinds of right the kernel knows.
  constexpr std::array kFileRights{0, 13, 14, 15, 15, 16};
  constexpr long kFirstWithNetwork = 4;
  constexpr long kFirstWithScopes = 6;
  struct {
    std::uint64_t files, network, scopes;
  } const handled{(1U << kFileRights[std::min<std::size_t>(version, kFileRights.size() - 1)]) - 1,
                  version >= kFirstWithNetwork ? 3U : 0U,  // Binding and connecting.
                  version >= kFirstWithScopes ? 3U : 0U};  // Abstract sockets and signals.
  UniqueFd ruleset(
      static_cast<int>(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
  Require(static_cast<bool>(ruleset), "make a Landlock ruleset");
  for (const char* path : executable) {
    const UniqueFd place(open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC));
    if (!place) continue;
    const landlock_path_beneath_attr rule{LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE,
                                          place.get()};
    Require(
        syscall(SYS_landlock_add_rule, ruleset.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0,
        std::string("allow ") + path);
  }
  return ruleset;
}

}  // namespace

UniqueFd Confine(std::span<char* const> executable) {
  const UniqueFd ruleset = MakeRuleset(executable);
  // When the host runs short of memory, a program goes before shunt does.
  const UniqueFd score(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  std::ignore = write(score.get(), "1000", 4);
  const rlimit none{0, 0};
  for (const int resource : {RLIMIT_CORE, RLIMIT_RTPRIO, RLIMIT_NICE})
    Require(setrlimit(resource, &none) == 0, "set a limit");
  Require(chdir("/") == 0, "leave the working directory");
  DropPrivilege();
  Require(syscall(SYS_landlock_restrict_self, ruleset.get(), 0) == 0, "apply Landlock");
  return InstallFilter();
}

}  // namespace shunt::runtime::sandbox
