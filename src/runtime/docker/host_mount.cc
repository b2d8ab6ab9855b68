#include "runtime/docker/host_mount.h"

#include <fmt/core.h>

#include <array>
#include <climits>

#include "base/processes/unreachable.h"
#include "base/tasks/wait.h"
#include "base/text/text.h"
#include "runtime/sandbox/protocol.h"

namespace shunt::runtime::docker {
namespace {

// It closes its lifeline, so that it can still clean up once shunt is gone. fusermount3 sends the
// device on the socket that _FUSE_COMMFD names.
constexpr const char* kKeeper = R"sh(
  exec 3>&-; trap '' PIPE
  folder=$(mktemp -d) || exit
  mkdir "$folder/view"
  if _FUSE_COMMFD=0 fusermount3 -o allow_other,fsname=shunt -- "$folder/view"; then
    printf %s "$folder/view"
    read -r _
    fusermount3 -uz -- "$folder/view"
  fi
  rmdir "$folder/view" "$folder")sh";

}  // namespace

HostMount::HostMount() {
  Expected<std::unique_ptr<Child>> child = Child::Start({.argv = {"/bin/sh", "-c", kKeeper}});
  if (!child) throw Unreachable{"cannot start /bin/sh: " + child.error().Message()};
  helper_ = *std::move(child);
  WaitForFd(helper_->socket(), POLLIN);
  sandbox::Message ignored;
  if (!sandbox::Envelope::Receive(helper_->socket(), ignored, device_) || !device_) {
    throw Unreachable{fmt::format(
        "cannot mount the workspace: {} (`files: mount` needs fuse3, a usable /dev/fuse and, "
        "unless shunt runs as root, user_allow_other in /etc/fuse.conf; `files: sync` needs none)",
        TrimSpace(helper_->Finish().errors))};
  }
  std::array<char, PATH_MAX> buffer{};
  path_.assign(buffer.data(), helper_->Read(buffer));
}

// The budget may have ended, so this wait is not one of base/tasks/wait.h.
HostMount::~HostMount() {
  constexpr int kPatienceMs = 2000;
  device_ = {};
  shutdown(helper_->socket(), SHUT_WR);
  pollfd ended{helper_->socket(), POLLRDHUP};
  TEMP_FAILURE_RETRY(poll(&ended, 1, kPatienceMs));
}

}  // namespace shunt::runtime::docker
