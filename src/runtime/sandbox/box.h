#pragma once

#include <linux/seccomp.h>

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/processes/child.h"
#include "runtime/sandbox/protocol.h"

namespace shunt::runtime::sandbox {

// One worker with its nursery, as protocol.h describes them. It runs one command at a time, and
// keeps nothing of one for the next. One task uses it at a time.
class Box {
 public:
  // `argv` is the worker's. Throws Unreachable if it cannot confine a process.
  explicit Box(std::vector<std::string> argv);
  // Returns once all its processes are gone.
  ~Box();
  Box(const Box&) = delete;
  Box& operator=(const Box&) = delete;

  int listener() const { return listener_.get(); }
  int control() const { return control_.get(); }
  pid_t worker() const { return worker_->pid(); }
  bool IsRunning() { return worker_->IsRunning(); }

  // For each call that comes, so that the kernel knows where to run the program.
  void NoteCaller(pid_t thread);
  void Send(Message message) const;
  // None if there is none now. Throws Unreachable if the worker has ended.
  std::optional<Message> Receive();

  static constexpr std::size_t kColdBytes = std::size_t{1} << 20;
  // The memory of its own processes, which is no command's.
  std::size_t bytes = kColdBytes;
  // The calls of children that wait for a command.
  std::deque<seccomp_notif> waiting;
  bool is_warm = false;  // Its nursery is an interpreter.
  // For a warm interpreter: what it looked for as it started, where a session could have it.
  std::vector<std::string> absent_paths;

 private:
  [[noreturn]] void ThrowEnded();
  void WakeInPlace(bool wanted);

  UniqueFd control_;
  UniqueFd listener_;
  std::unique_ptr<Child> worker_;
  UniqueFd ended_;
  bool wakes_in_place_ = false;
  pid_t last_caller_ = 0;
  int turns_ = 0;
};

// The boxes that an engine keeps between commands. Thread-safe.
class BoxPool {
 public:
  // Null if none of that `kind` is idle.
  std::unique_ptr<Box> Take(const std::string& kind);
  void Keep(const std::string& kind, std::unique_ptr<Box> box);

  // For an interpreter that cannot be kept warm, so that it is tried only once.
  void GiveUp(const std::string& kind);
  bool HasGivenUp(const std::string& kind);

 private:
  std::mutex mutex_;
  std::deque<std::pair<std::string, std::unique_ptr<Box>>> idle_;  // The latest first.
  std::set<std::string> given_up_;
};

}  // namespace shunt::runtime::sandbox
