#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>

#include "runtime/sandbox/worker/worker.h"

namespace shunt::runtime::sandbox {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr int kSignalBase = 128;
// Two of bubblewrap's.
constexpr std::uint64_t kOwnProcesses = 2;

// Runs as the first process of the PID namespace, so the kernel kills all the others when it ends.
// It ends with the supervisor, which ends with shunt.
[[noreturn]] void RunBubblewrap(char** argv, Identity identity, int to_parent) {
  MountProc();
  WriteFile("/proc/self/oom_score_adj", "1000");
  const int program = open(argv[0], O_PATH | O_CLOEXEC);
  Become(identity);
  // The write fails if the supervisor was gone before the kernel knew to tell us.
  Require(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && write(to_parent, "", 1) == 1,
          "reach the supervisor");
  close(Child::kLifelineFd);
  fexecve(program, argv, environ);
  Require(false, std::string("run ") + argv[0]);
  std::abort();
}

// Returns once /proc shows only the new namespace.
pid_t StartBubblewrap(char** argv, Identity identity) {
  std::array<int, 2> ready{};
  Require(pipe2(ready.data(), O_CLOEXEC) == 0, "make a pipe");
  const pid_t child = fork();
  Require(child >= 0, "start a process");
  close(ready[child == 0 ? 0 : 1]);
  if (child == 0) RunBubblewrap(argv, identity, ready[1]);
  char byte = 0;
  if (read(ready[0], &byte, 1) == 1) return child;
  waitpid(child, nullptr, 0);
  _exit(EXIT_FAILURE);
}

// Returns when `child` has ended or must end: over a limit, or because shunt has hung up.
void Watch(pid_t child, Usage limits) {
  constexpr milliseconds kShortestPause{10};
  constexpr milliseconds kLongestPause{250};
  constexpr int kPauseToWork = 10;
  const UniqueFd ended(static_cast<int>(syscall(SYS_pidfd_open, child, 0)));
  Require(static_cast<bool>(ended), "watch a process", "The sandbox needs Linux 5.3 or later");
  std::array events{pollfd{ended.get(), POLLIN}, pollfd{kControlFd, POLLRDHUP}};

  Usage told;
  milliseconds pause = kShortestPause;
  while (poll(events.data(), events.size(), static_cast<int>(pause.count())) <= 0) {
    const auto start = steady_clock::now();
    Usage usage = MeasureUsage(Precision::kUpperBound);
    if (usage.memory > limits.memory / 2) usage = MeasureUsage(Precision::kShares);
    usage.processes -= std::min(usage.processes, kOwnProcesses);
    const Message message{Message::Kind::kUsage, usage.memory, usage.processes};
    if (usage.memory > limits.memory || usage.processes > limits.processes) {
      kill(child, SIGKILL);
      Envelope::Send(kControlFd, message);
      return;
    }
    if (usage != told && Envelope::Send(kControlFd, message, -1, MSG_DONTWAIT)) told = usage;
    const auto work = duration_cast<milliseconds>((steady_clock::now() - start) * kPauseToWork);
    pause = std::clamp(work, kShortestPause, kLongestPause);
  }
}

}  // namespace

int Supervise(std::span<char*> arguments) {
  constexpr std::ptrdiff_t kFirstSource = 3;
  const auto divider = std::ranges::find(arguments, std::string_view("--"));
  errno = EINVAL;
  Require(divider - arguments.begin() >= kFirstSource && arguments.end() - divider > 1,
          "read the arguments");
  const Usage limits{std::strtoull(arguments[0], nullptr, 10),
                     std::strtoull(arguments[1], nullptr, 10)};

  ExportFilter();
  const Identity identity = MakeNamespaces();
  MakeStage({arguments.begin() + kFirstSource, divider}, limits.memory, identity);
  if (arguments[2] == std::string_view("mount")) MountView(identity);
  const pid_t child = StartBubblewrap(&divider[1], identity);

  Watch(child, limits);
  kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);  // Returns when its namespace is empty.
  return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalBase + WTERMSIG(status);
}

}  // namespace shunt::runtime::sandbox
