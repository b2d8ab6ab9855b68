#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "base/file_info.h"
#include "runtime/sandbox/worker/worker.h"

namespace shunt::runtime::sandbox {
namespace {

using std::to_string;

// Root's programs would own /etc/shadow, so they run as nobody.
constexpr Identity kNobody{65534, 65534};

constexpr std::string_view kAllowNamespaces =
    "Allow user namespaces (sysctl user.max_user_namespaces above 0, "
    "kernel.unprivileged_userns_clone=1, kernel.apparmor_restrict_unprivileged_userns=0), or, in a "
    "container, start it with --privileged";

void MapToItself(const char* file, unsigned id) {
  const std::string line = to_string(id) + ' ' + to_string(id) + " 1";
  const UniqueFd map(open(file, O_WRONLY | O_CLOEXEC));
  Require(map && write(map.get(), line.data(), line.size()) > 0, "set up a user namespace",
          kAllowNamespaces);
}

void MakeFolder(const char* path, Identity owner) {
  Require(mkdir(path, 0755) == 0 && chown(path, owner.user, owner.group) == 0,
          std::string("make ") + path);
}

// From the stage, bubblewrap reaches a source whatever the permissions of its parents.
void Stage(const char* source, const std::string& target, Identity identity) {
  struct stat status{};
  Require(stat(source, &status) == 0, std::string("use ") + source);
  if (S_ISDIR(status.st_mode)) {
    MakeFolder(target.c_str(), identity);
  } else {
    WriteFile(target.c_str(), {});
  }
  Require(mount(source, target.c_str(), nullptr, MS_BIND | MS_REC, nullptr) == 0,
          std::string("bind ") + source);
}

void WriteAccounts() {
  const std::string name(kUserName);
  const std::string id = to_string(kUserId);
  WriteFile(kStagedUsers, name + ":x:" + id + ':' + id + ':' + name + ":/:/bin/bash\n" +
                              "nobody:x:65534:65534:nobody:/nonexistent:/bin/false\n");
  WriteFile(kStagedGroups, name + ":x:" + id + ":\nnogroup:x:65534:\n");
}

}  // namespace

Identity MakeNamespaces() {
  const Identity caller{geteuid(), getegid()};
  const bool is_root = caller.user == 0;
  Require(unshare(CLONE_NEWNS | CLONE_NEWPID | (is_root ? 0 : CLONE_NEWUSER)) == 0,
          "make namespaces", kAllowNamespaces);
  if (!is_root) {
    MapToItself("/proc/self/uid_map", caller.user);
    WriteFile("/proc/self/setgroups", "deny");
    MapToItself("/proc/self/gid_map", caller.group);
  }
  Require(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0,
          "mount in a new namespace", kAllowNamespaces);
  return is_root ? kNobody : caller;
}

void MakeStage(std::span<char*> sources, std::uint64_t memory, Identity identity) {
  // A little over the limit, so that filling it ends the line and is not one failed write.
  constexpr std::uint64_t kSlack = 1 << 20;
  const std::string options =
      "mode=755,nr_inodes=65536,size=" + to_string(std::min(memory, UINT64_MAX / 2) + kSlack);
  Require(mount("shunt", kStage, "tmpfs", MS_NOSUID | MS_NODEV, options.c_str()) == 0,
          "mount a tmpfs", kAllowNamespaces);
  umask(022);
  for (const char* folder : {kStagedView, kStagedTmp, kStagedShm}) MakeFolder(folder, identity);
  WriteAccounts();
  for (std::size_t i = 0; i < sources.size(); ++i) {
    Stage(sources[i], std::string(kStage) + '/' + to_string(i), identity);
  }
}

// The kernel wants the device opened in the user namespace that mounts it.
void MountView(Identity identity) {
  constexpr std::string_view kAdvice =
      "`files: mount` needs FUSE: run `modprobe fuse` and `chmod 666 /dev/fuse` as root, give a "
      "container --device /dev/fuse, or set `files: none`";
  const UniqueFd device(open("/dev/fuse", O_RDWR | O_CLOEXEC));
  Require(static_cast<bool>(device), "open /dev/fuse", kAdvice);
  const std::string options = "rootmode=40000,allow_other,fd=" + to_string(device.get()) +
                              ",user_id=" + to_string(identity.user) +
                              ",group_id=" + to_string(identity.group);
  Require(mount("shunt", kStagedView, "fuse", MS_NOSUID | MS_NODEV, options.c_str()) == 0,
          "mount the workspace", kAdvice);
  const Message mounted{Message::Kind::kMounted, identity.user, identity.group};
  Require(Envelope::Send(kControlFd, mounted, device.get()), "reach shunt");
}

void MountProc() {
  Require(mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) == 0,
          "mount /proc", "In a container, start it with --privileged");
}

void Become(Identity identity) {
  if (geteuid() == identity.user) return;
  Require(setgroups(0, nullptr) == 0 && setgid(identity.group) == 0 && setuid(identity.user) == 0,
          "become the user nobody", "Run shunt as a user other than root");
}

}  // namespace shunt::runtime::sandbox
