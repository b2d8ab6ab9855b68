#include "base/processes/child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>

#include "base/processes/spawn.h"
#include "base/tasks/signals.h"
#include "base/tasks/wait.h"

namespace shunt {
namespace {

struct Ends {
  UniqueFd ours;
  UniqueFd theirs;
};

// A copy above the numbers that the child's descriptors get, so that placing one cannot overwrite
// another.
Expected<UniqueFd> CopyAside(int fd) {
  UniqueFd copy(fcntl(fd, F_DUPFD_CLOEXEC, Child::kExtraFd + 2));
  if (!copy) return Fail(errno);
  return copy;
}

Expected<Ends> OwnEnds(int ours, int theirs) {
  const Ends made{UniqueFd(ours), UniqueFd(theirs)};
  Ends ends;
  ends.ours = SHUNT_TRY(CopyAside(ours));
  ends.theirs = SHUNT_TRY(CopyAside(theirs));
  return ends;
}

Expected<Ends> MakeSocket() {
  std::array<int, 2> fds{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds.data()) != 0) return Fail(errno);
  return OwnEnds(fds[0], fds[1]);
}

enum class Writer { kUs, kChild };

Expected<Ends> MakeHostPipe(Writer writer) {
  std::array<int, 2> fds{};
  if (pipe2(fds.data(), O_CLOEXEC | O_NONBLOCK) != 0) return Fail(errno);
  return writer == Writer::kUs ? OwnEnds(fds[1], fds[0]) : OwnEnds(fds[0], fds[1]);
}

// Has the kernel send SIGKILL to `pid` when the pipe's write end closes. PR_SET_PDEATHSIG would
// not do: it fires when the starting thread ends, and pooled threads come and go.
Expected<void> KillOnHangUp(int read_end, pid_t pid) {
  if (fcntl(read_end, F_SETOWN, pid) != 0 || fcntl(read_end, F_SETSIG, SIGKILL) != 0 ||
      fcntl(read_end, F_SETFL, O_ASYNC) != 0) {
    return Fail(errno);
  }
  return {};
}

}  // namespace

std::string ChildExit::Describe() const {
  if (signal == 0) return fmt::format("exited with status {}", status);
  const std::string name = SignalName(signal);
  return name.empty() ? fmt::format("was killed by signal {}", signal) : "was killed by SIG" + name;
}

Expected<std::unique_ptr<Child>> Child::Start(const Options& options) {
  Ends socket = SHUNT_TRY(MakeSocket());
  Ends errors = SHUNT_TRY(MakeHostPipe(Writer::kChild));
  Ends lifeline = SHUNT_TRY(MakeHostPipe(Writer::kUs));
  std::vector fds{socket.theirs.get(), socket.theirs.get(), errors.theirs.get(),
                  lifeline.theirs.get()};
  std::vector<UniqueFd> extras;
  for (const int fd : options.extra_fds)
    fds.push_back(extras.emplace_back(SHUNT_TRY(CopyAside(fd))).get());

  std::unique_ptr<Child> child(new Child());
  child->pid_ = SHUNT_TRY(Spawn(options.argv, options.env, fds));
  child->reaped_ = false;
  child->socket_ = std::move(socket.ours);
  child->errors_ = std::move(errors.ours);
  child->lifeline_ = std::move(lifeline.ours);
  if (!options.ends_by_itself) SHUNT_TRY(KillOnHangUp(lifeline.theirs.get(), child->pid_));
  return child;
}

bool Child::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent =
        send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) {
      bytes.remove_prefix(sent);
    } else if (errno == EAGAIN) {
      WaitForFd(socket_.get(), POLLOUT);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

std::size_t Child::Read(std::span<char> buffer) {
  while (true) {
    WaitReadable(kNever);
    const ssize_t count = recv(socket_.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count >= 0) return count;
    if (errno != EAGAIN && errno != EINTR) return 0;
  }
}

bool Child::WaitReadable(Deadline until) { return WaitForFd(socket_.get(), POLLIN, until); }

bool Child::IsRunning() {
  // An error means that the host collected it, or that we are a forked copy of its parent. Either
  // way its number is no longer ours to signal.
  if (!reaped_) reaped_ = waitpid(pid_, &wait_status_, WNOHANG) != 0;
  return !reaped_;
}

void Child::Reap() {
  if (!IsRunning()) return;
  kill(pid_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(pid_, &wait_status_, 0));
  reaped_ = true;
}

ChildExit Child::Finish() {
  Reap();
  ChildExit exit;
  if (WIFSIGNALED(wait_status_)) exit.signal = WTERMSIG(wait_status_);
  if (WIFEXITED(wait_status_)) exit.status = WEXITSTATUS(wait_status_);
  std::array<char, 1024> text{};
  const ssize_t count = read(errors_.get(), text.data(), text.size());
  if (count > 0) exit.errors.assign(text.data(), count);
  return exit;
}

}  // namespace shunt
