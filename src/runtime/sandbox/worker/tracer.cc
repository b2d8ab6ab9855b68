// Follows every process of the sandbox: tells shunt of each, holds them to the limits, and kills
// them when the command ends.
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <map>
#include <optional>
#include <set>

#include "base/processes/proc_file.h"
#include "runtime/sandbox/parent_of.h"
#include "runtime/sandbox/worker/execution.h"
#include "runtime/sandbox/worker/worker.h"

namespace shunt::runtime::sandbox {
namespace {

using Kind = Message::Kind;
using std::chrono::milliseconds;

constexpr int kSignalBase = 128;
constexpr milliseconds kShortestPause{10};
// The nursery, its waiting children, and some room for those that are ending.
constexpr std::size_t kMostIdle = 8;

// Not the time that has passed, which grows with the load that most needs measuring.
Clock::duration TimeWorked() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

Clock::duration PauseAfter(Clock::duration work, milliseconds least) {
  constexpr int kPauseToWork = 10;
  return std::clamp<Clock::duration>(work * kPauseToWork, least, milliseconds(250));
}

struct Thread {
  bool is_process = true;
  bool is_in_command = false;
  std::optional<Execution> execution;
};

class Tracer {
 public:
  explicit Tracer(pid_t nursery) : nursery_(nursery) { threads_[nursery]; }

  void Run() {
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, nullptr);
    const UniqueFd changed(signalfd(-1, &children, SFD_NONBLOCK));
    Require(static_cast<bool>(changed), "watch its children");
    while (is_wanted_) {
      int status = 0;
      for (pid_t id = 0; is_wanted_ && (id = waitpid(-1, &status, __WALL | WNOHANG)) > 0;) {
        // An order is sent before the event that it explains can happen.
        TakeOrders();
        WIFSTOPPED(status) ? OnStop(id, status) : OnEnd(id, status);
        MeasureIfDue();
      }
      std::array events{pollfd{changed.get(), POLLIN}, pollfd{kControlFd, POLLIN}};
      if (is_wanted_) Await(events);
      signalfd_siginfo ignored{};
      if (events[0].revents != 0) std::ignore = read(changed.get(), &ignored, sizeof ignored);
      if (events[1].revents != 0) TakeOrders();
    }
    for (const auto& [id, thread] : threads_) kill(id, SIGKILL);
    for (const pid_t id : unannounced_) kill(id, SIGKILL);
    int status = 0;
    for (pid_t id = 0; (id = waitpid(-1, &status, __WALL)) > 0;) {
      if (WIFSTOPPED(status)) kill(id, SIGKILL);
    }
  }

 private:
  void Await(std::span<pollfd> events) {
    const auto left = std::chrono::ceil<milliseconds>(next_measure_ - Clock::now());
    poll(events.data(), events.size(),
         is_measuring() ? static_cast<int>(std::max(left.count(), 0L)) : -1);
    MeasureIfDue();
  }

  // The limits hold while shunt is too busy to listen.
  void Tell(Message message) {
    while (!Envelope::Send(kControlFd, message, -1, MSG_DONTWAIT) && errno == EAGAIN) {
      pollfd room{kControlFd, POLLOUT};
      Await({&room, 1});
    }
  }

  void TakeOrders() {
    Message order;
    for (UniqueFd none; Envelope::Receive(kControlFd, order, none, MSG_DONTWAIT);) {
      const auto id = static_cast<pid_t>(order.first);
      if (order.kind == Kind::kBegin) Begin(id, order.second, order.third);
      if (order.kind == Kind::kPromote) Promote();
      if (order.kind == Kind::kSignal && threads_.contains(first_))
        kill(first_, static_cast<int>(order.first));
      if (order.kind == Kind::kMeasure) MeasureNow();
      if (order.kind == Kind::kResume) StartProgram(id, order.second);
    }
    if (errno != EAGAIN) is_wanted_ = false;
  }

  void Begin(pid_t first, std::uint64_t memory_limit, std::uint64_t process_limit) {
    const auto found = threads_.find(first);
    if (found == threads_.end()) return Tell({Kind::kEnded, kSignalBase + SIGKILL});
    first_ = first;
    memory_limit_ = memory_limit;
    process_limit_ = process_limit;
    next_measure_ = Clock::now() + kShortestPause;
    reported_ = shared_ = 0;
    next_true_measure_ = {};
    Enlist(found->second);
  }

  void Promote() {
    nursery_ = first_;
    processes_ = tasks_ = 0;
    for (auto& [id, thread] : threads_) {
      thread.is_in_command = false;
      if (id != nursery_) Enlist(thread);
    }
    EndCommand(0);
  }

  void StartProgram(pid_t process, std::uint64_t stack) {
    if (!threads_.contains(process)) return;
    if (stack == 0) return static_cast<void>(kill(process, SIGKILL));
    Registers registers(process);
    registers.stack() = stack;
    registers.Store();
    Resume(process);
  }

  void Enlist(Thread& thread) {
    thread.is_in_command = true;
    ++tasks_;
    if (thread.is_process) ++processes_;
  }

  void KillCommand() {
    is_killing_ = true;
    for (const auto& [id, thread] : threads_) {
      if (thread.is_in_command && thread.is_process) kill(id, SIGKILL);
    }
    KillStrays();
  }

  // A child whose parent was killed in the middle of the fork is never announced.
  void KillStrays() {
    for (const pid_t id : unannounced_) {
      if (ParentOf(id) != nursery_) kill(id, SIGKILL);
    }
  }

  void EndCommand(int status) {
    status_ = status;
    KillCommand();
  }

  void Forget(pid_t id) {
    const auto gone = threads_.extract(id);
    if (gone.empty() || !gone.mapped().is_in_command) return;
    --tasks_;
    if (gone.mapped().is_process) --processes_;
    if (!status_) Tell({Kind::kGone, static_cast<std::uint64_t>(id)});
  }

  void OnEnd(pid_t id, int status) {
    unannounced_.erase(id);
    if (id == nursery_) is_wanted_ = false;
    if (id == first_)
      EndCommand(WIFEXITED(status) ? WEXITSTATUS(status) : kSignalBase + WTERMSIG(status));
    Forget(id);
    if (!status_ || tasks_ > 0) return;
    first_ = 0;
    is_killing_ = false;
    if (excess_) Tell(*std::exchange(excess_, {}));
    Tell({Kind::kEnded, static_cast<std::uint64_t>(*std::exchange(status_, {}))});
  }

  void Resume(pid_t id, int signal = 0) {
    const std::optional<Execution>& execution = threads_[id].execution;
    ptrace(execution && execution->awaits_result() ? PTRACE_SYSCALL : PTRACE_CONT, id, 0, signal);
  }

  static pid_t EventSubject(pid_t id) {
    unsigned long subject = 0;
    ptrace(PTRACE_GETEVENTMSG, id, 0, &subject);
    return static_cast<pid_t>(subject);
  }

  void OnStop(pid_t id, int status) {
    const auto found = threads_.find(id);
    // A new thread waits until shunt has been told whose it is.
    if (found == threads_.end()) {
      unannounced_.insert(id);
      if (is_killing_ || tasks_ == 0) KillStrays();
      return;
    }
    std::optional<Execution>& execution = found->second.execution;
    const int signal = WSTOPSIG(status);
    switch (status >> 16) {
      case PTRACE_EVENT_FORK:
      case PTRACE_EVENT_VFORK:
      case PTRACE_EVENT_CLONE: Announce(id, EventSubject(id)); break;
      case PTRACE_EVENT_SECCOMP:
        if (execution) {
          execution->OnSecondCall();
        } else {
          execution.emplace(id);
        }
        break;
      case PTRACE_EVENT_EXEC: return OnExecuted(id, EventSubject(id));
      case PTRACE_EVENT_STOP:
        if (signal != SIGTRAP) return static_cast<void>(ptrace(PTRACE_LISTEN, id, 0, 0));
        break;
      default:
        if (signal != (SIGTRAP | 0x80)) return Deliver(id, signal);
        if (execution && !execution->OnResult()) execution.reset();
    }
    Resume(id);
  }

  // A signal can interrupt a call that waits for the broker. No program expects that of `stat`.
  void Deliver(pid_t id, int signal) {
    Registers registers(id);
    if (static_cast<long>(registers.result()) == Registers::kRestartIfAsked &&
        IsAnsweredAtOnce(registers.call())) {
      registers.result() = Registers::kRestartAlways;
      registers.Store();
    }
    Resume(id, signal);
  }

  void Announce(pid_t parent, pid_t child) {
    // It, or its parent, may have been killed and collected since.
    siginfo_t ignored{};
    if (child == 0 || waitid(P_PID, child, &ignored, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
      return;
    Thread& thread = threads_[child];
    thread.is_process = syscall(SYS_tgkill, child, child, 0) == 0;
    if (threads_[parent].is_in_command) {
      Enlist(thread);
      if (processes_ > process_limit_ || tasks_ > kMostTasks) Exceed(0);
      if (is_killing_) return static_cast<void>(kill(child, SIGKILL));
      Tell({Kind::kForked, static_cast<std::uint64_t>(parent), static_cast<std::uint64_t>(child),
            thread.is_process ? 0U : 1U});
    } else if (threads_.size() - tasks_ > kMostIdle) {
      is_wanted_ = false;
    }
    if (unannounced_.erase(child) > 0) Resume(child);
  }

  void OnExecuted(pid_t process, pid_t former) {
    const auto found = threads_.find(former);
    if (found == threads_.end() || !found->second.execution || !found->second.is_in_command)
      return static_cast<void>(kill(process, SIGKILL));
    found->second.execution->OnSuccess(process);
    threads_[process].execution.reset();
    Tell({Kind::kExecuted, static_cast<std::uint64_t>(process), static_cast<std::uint64_t>(former),
          Registers(process).stack()});
    if (former != process) Forget(former);
  }

  bool is_measuring() const { return tasks_ > 0 && !is_killing_; }

  std::uint64_t Measure(Precision precision) const {
    std::uint64_t bytes = 0;
    for (const auto& [id, thread] : threads_) {
      if (thread.is_in_command && thread.is_process) bytes += MemoryOf(id, precision);
    }
    return bytes;
  }

  // The sum of the processes' sizes counts a shared page in each. The true figure takes far longer,
  // so between two of those, the change in the sum stands for the change in that.
  std::uint64_t Estimate() {
    const std::uint64_t sum = Measure(Precision::kUpperBound);
    if (sum <= memory_limit_ / 2) return sum;
    const std::uint64_t estimate = sum - std::min(sum, shared_);
    if (estimate <= memory_limit_ && Clock::now() < next_true_measure_) return estimate;
    // They would grow meanwhile, and leave this process little of the processor.
    for (const auto& [id, thread] : threads_) {
      if (processes_ > 1 && thread.is_in_command && ProcFile::StatusOf(id).is_running())
        ptrace(PTRACE_INTERRUPT, id, 0, 0);
    }
    const Clock::duration start = TimeWorked();
    const std::uint64_t bytes = Measure(Precision::kShares);
    shared_ = sum - std::min(sum, bytes);
    next_true_measure_ = Clock::now() + PauseAfter(TimeWorked() - start, kShortestPause);
    return bytes;
  }

  void MeasureIfDue() {
    constexpr milliseconds kLongestQuietPause{40};
    if (!is_measuring() || Clock::now() < next_measure_) return;
    const Clock::duration start = TimeWorked();
    const Deadline true_measure = next_true_measure_;
    const std::uint64_t memory = Estimate();
    if (memory > memory_limit_) return Exceed(memory);
    // Hundreds of commands that only wait must not keep the processor busy.
    quiet_pause_ =
        memory == reported_ ? std::min(quiet_pause_ * 2, kLongestQuietPause) : kShortestPause;
    if (memory != reported_ &&
        Envelope::Send(kControlFd, {Kind::kUsage, memory, processes_, tasks_}, -1, MSG_DONTWAIT))
      reported_ = memory;
    const bool was_quick = true_measure == next_true_measure_;
    next_measure_ =
        Clock::now() + (was_quick ? PauseAfter(TimeWorked() - start, quiet_pause_) : quiet_pause_);
  }

  void MeasureNow() {
    if (!is_measuring()) return;
    next_measure_ = {};
    MeasureIfDue();
    if (is_measuring()) Tell({Kind::kMeasured});
  }

  void Exceed(std::uint64_t memory) {
    if (is_killing_) return;
    excess_ = {Kind::kUsage, memory, processes_, tasks_};
    KillCommand();
  }

  std::map<pid_t, Thread> threads_;
  std::set<pid_t> unannounced_;
  pid_t nursery_;
  bool is_wanted_ = true;

  // Of the current command.
  pid_t first_ = 0;
  std::uint64_t processes_ = 0;
  std::uint64_t tasks_ = 0;
  std::uint64_t memory_limit_ = 0;
  std::uint64_t process_limit_ = 0;
  Deadline next_measure_;
  milliseconds quiet_pause_ = kShortestPause;
  std::uint64_t reported_ = 0;
  std::uint64_t shared_ = 0;  // By how much the sum of the sizes was last too large.
  Deadline next_true_measure_;
  bool is_killing_ = false;
  std::optional<Message> excess_;
  std::optional<int> status_;
};

}  // namespace

void Trace(pid_t nursery) { Tracer(nursery).Run(); }

}  // namespace shunt::runtime::sandbox
