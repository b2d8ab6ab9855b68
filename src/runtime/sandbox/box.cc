#include "runtime/sandbox/box.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <algorithm>

#include "base/processes/unreachable.h"
#include "base/tasks/wait.h"
#include "base/text/text.h"

namespace shunt::runtime::sandbox {
namespace {

void Require(bool succeeded, std::string_view action) {
  if (!succeeded) throw Unreachable{fmt::format("cannot {}: {}", action, ErrorText(errno))};
}

}  // namespace

Box::Box(std::vector<std::string> argv) {
  std::array<int, 2> ends{};
  Require(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0, "make a socket");
  control_ = UniqueFd(ends[0]);
  UniqueFd theirs(ends[1]);
  Expected<std::unique_ptr<Child>> child =
      Child::Start({.argv = std::move(argv), .extra_fds = {theirs.get()}, .ends_by_itself = true});
  if (!child) throw Unreachable{"cannot start its worker: " + child.error().Message()};
  theirs = {};
  worker_ = *std::move(child);
  ended_ = UniqueFd(static_cast<int>(syscall(SYS_pidfd_open, worker_->pid(), 0)));
  Require(static_cast<bool>(ended_), "watch its worker, which needs Linux 5.19 or later");

  WaitForFd(control(), POLLIN);
  Message confined;
  if (!Envelope::Receive(control(), confined, listener_)) ThrowEnded();
  if (!listener_) throw Unreachable{"cannot receive a descriptor: too many open files"};
  WakeInPlace(true);
}

// Since Linux 6.6, a program and the broker can hand one processor to each other.
void Box::WakeInPlace(bool wanted) {
  constexpr unsigned long kSetFlags = SECCOMP_IOW(4, __u64);
  constexpr unsigned long kSyncWakeUp = 1;
  if (std::exchange(wakes_in_place_, wanted) != wanted)
    ioctl(listener(), kSetFlags, wanted ? kSyncWakeUp : 0);
}

// That is quickest for one thread. Several that call in turn do better beside the broker.
void Box::NoteCaller(pid_t thread) {
  constexpr int kMostTurns = 16;
  turns_ =
      std::clamp(turns_ + (std::exchange(last_caller_, thread) != thread ? 1 : -1), 0, kMostTurns);
  if (turns_ == 0 || turns_ == kMostTurns) WakeInPlace(turns_ == 0);
}

// The budget may have ended, so this wait is not one of base/tasks/wait.h.
Box::~Box() {
  constexpr int kPatienceMs = 2000;
  // A copy of the box in a fork of the host must leave it running.
  if (!IsRunning()) return;
  shutdown(control(), SHUT_RDWR);
  pollfd event{ended_.get(), POLLIN};
  TEMP_FAILURE_RETRY(poll(&event, 1, kPatienceMs));
}

// If the worker has ended, Receive() tells why.
void Box::Send(Message message) const {
  Require(Envelope::Send(control(), message) || errno == EPIPE || errno == ECONNRESET,
          "reach its worker");
}

std::optional<Message> Box::Receive() {
  Message message;
  UniqueFd none;
  if (Envelope::Receive(control(), message, none, MSG_DONTWAIT)) return message;
  if (errno != EAGAIN) ThrowEnded();
  return std::nullopt;
}

void Box::ThrowEnded() {
  WaitForFd(ended_.get(), POLLIN);
  const ChildExit exit = worker_->Finish();
  const std::string_view said = TrimSpace(exit.errors);
  if (said.empty()) throw Unreachable{"its worker " + exit.Describe()};
  throw Unreachable{fmt::format(
      "{}. No program runs unconfined: on this machine, list `docker` or `ssh` in `runtimes`, or "
      "`monty` and `quickjs` for a subset of Python and JavaScript",
      said)};
}

std::unique_ptr<Box> BoxPool::Take(const std::string& kind) {
  while (true) {
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find(idle_, kind, &decltype(idle_)::value_type::first);
    if (found == idle_.end()) return nullptr;
    std::unique_ptr<Box> box = std::move(found->second);
    idle_.erase(found);
    lock.unlock();
    pollfd hung_up{box->control(), POLLIN};
    if (box->IsRunning() && poll(&hung_up, 1, 0) == 0) return box;
  }
}

void BoxPool::Keep(const std::string& kind, std::unique_ptr<Box> box) {
  constexpr std::size_t kMostIdle = 8;
  const std::lock_guard lock(mutex_);
  idle_.emplace_front(kind, std::move(box));
  if (idle_.size() <= kMostIdle) return;
  box = std::move(idle_.back().second);  // It ends after the lock does.
  idle_.pop_back();
}

void BoxPool::GiveUp(const std::string& kind) {
  const std::lock_guard lock(mutex_);
  given_up_.insert(kind);
}

bool BoxPool::HasGivenUp(const std::string& kind) {
  const std::lock_guard lock(mutex_);
  return given_up_.contains(kind);
}

}  // namespace shunt::runtime::sandbox
