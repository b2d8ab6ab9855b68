#include "base/processes/worker_meter.h"

#include <sys/epoll.h>

#include <csignal>
#include <map>
#include <mutex>
#include <vector>

#include "base/processes/proc_file.h"
#include "base/processes/process_load.h"
#include "base/processes/unreachable.h"
#include "base/tasks/charge.h"
#include "base/tasks/per_process.h"
#include "base/tasks/task.h"
#include "base/tasks/thread_pool.h"

namespace shunt {
namespace {

constexpr std::size_t kMostIdleBytes = std::size_t{16} << 20;
constexpr std::size_t kDescriptorsOfWorker = 5;
// What malloc takes from the kernel beyond the block that it needs.
constexpr std::size_t kPadding = std::size_t{1} << 20;

// So that a growing worker asks seldom.
std::size_t WithSpare(std::size_t bytes) {
  return std::max(bytes + bytes / 16 + kPadding, Allowance::kLeast);
}

}  // namespace

struct WorkerMeter::Subject {
  void Answer() {
    const std::lock_guard lock(mutex);
    if (allowance == nullptr) return;
    while (const std::optional<std::uint64_t> wanted = allowance->TakeRequest()) {
      const std::size_t needed =
          allowance->Used() + std::min<std::uint64_t>(*wanted, SIZE_MAX / 2) + kPadding;
      const bool fits = memory.TrySet(WithSpare(needed)) || memory.TrySet(needed);
      if (!fits) budget->End(Limit::kMemory);
      allowance->Answer(fits && allowance->Set(memory.amount()));
      was_roomy = false;
    }
  }

  void Look() {
    const std::lock_guard lock(mutex);
    if (allowance == nullptr) return;
    const pid_t worker = allowance->worker();
    // What it has given back is free for others. It may map more until the kernel has the new
    // figure.
    if (const std::size_t enough = WithSpare(WithSpare(allowance->Used()));
        std::exchange(was_roomy, enough < allowance->bytes()) && was_roomy)
      allowance->Set(enough);
    const ProcFile status = ProcFile::StatusOf(worker);
    // Its stacks are no part of the allowance.
    if (!memory.TrySet(std::max(allowance->bytes(), status.memory().value_or(0))))
      budget->End(Limit::kMemory);
    // Its task would do this too, but may not get the processor soon enough.
    if (budget->ended()) kill(worker, SIGKILL);
    if (load->is_due()) {
      const std::vector<pid_t> threads = ListThreads(worker);
      load->Look(threads.empty() ? std::vector{worker} : threads);
    }
  }

  std::mutex mutex;
  Allowance* allowance = nullptr;
  bool was_roomy = false;  // At the last look. A grant needs a moment to be used.
  std::shared_ptr<Budget> budget = Task::Current()->budget().shared_from_this();
  Charge memory{Resource::kOverhead, Allowance::kLeast};
  Charge descriptors{Resource::kDescriptors, kDescriptorsOfWorker};
  std::optional<ProcessLoad> load{std::in_place};
};

class WorkerMeter::Watcher {
 public:
  void Add(int socket, const std::shared_ptr<Subject>& subject) {
    const std::lock_guard lock(mutex_);
    if (!requests_) requests_ = UniqueFd(epoll_create1(EPOLL_CLOEXEC));
    if (!is_running_) {
      if (const Expected<void> started = RunOnPool([this] { Run(); }); !started)
        throw Unreachable{"cannot start a thread: " + started.error().Message()};
      is_running_ = true;
    }
    epoll_event event{EPOLLIN | EPOLLET, {.fd = socket}};
    if (epoll_ctl(requests_.get(), EPOLL_CTL_ADD, socket, &event) != 0)
      throw Unreachable{"cannot watch a worker: " + Error{.code = errno}.Message()};
    subjects_[socket] = subject;
  }

  void Remove(int socket) {
    const std::lock_guard lock(mutex_);
    if (subjects_.erase(socket) > 0) epoll_ctl(requests_.get(), EPOLL_CTL_DEL, socket, nullptr);
  }

 private:
  void Run() {
    constexpr std::chrono::milliseconds kPause{10};
    for (std::size_t count = 0;;) {
      AnswerUntil(Clock::now() + kPause + std::chrono::microseconds(100) * count);
      std::unique_lock lock(mutex_);
      is_running_ = !subjects_.empty();
      if (!is_running_) return;
      const auto watched = subjects_;
      lock.unlock();
      for (const auto& [socket, subject] : watched) subject->Look();
      count = watched.size();
    }
  }

  void AnswerUntil(Deadline until) {
    for (Deadline now; (now = Clock::now()) < until;) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - now);
      epoll_event event{};
      if (epoll_wait(requests_.get(), &event, 1, static_cast<int>(left.count())) != 1) continue;
      std::unique_lock lock(mutex_);
      const auto found = subjects_.find(int{event.data.fd});
      if (found == subjects_.end()) continue;
      const std::shared_ptr<Subject> subject = found->second;
      lock.unlock();
      subject->Answer();
    }
  }

  std::mutex mutex_;
  bool is_running_ = false;
  UniqueFd requests_;
  std::map<int, std::shared_ptr<Subject>> subjects_;  // By the socket on which they ask.
};

WorkerMeter::WorkerMeter() {
  if (Task::Current() != nullptr) subject_ = std::make_shared<Subject>();
}

void WorkerMeter::Watch(Allowance& allowance) {
  subject_->memory.Set(allowance.bytes());
  subject_->allowance = &allowance;
  PerProcess<Watcher>().Add(allowance.socket(), subject_);
}

bool WorkerMeter::Stop() {
  const std::shared_ptr<Subject> subject = std::move(subject_);
  if (subject == nullptr) return true;
  const std::lock_guard lock(subject->mutex);
  if (const Allowance* allowance = std::exchange(subject->allowance, nullptr))
    PerProcess<Watcher>().Remove(allowance->socket());
  const bool is_as_new =
      subject->memory.amount() <= kMostIdleBytes && !subject->load->is_confined();
  subject->memory.Set(0);
  subject->descriptors.Set(0);
  subject->load.reset();
  return is_as_new;
}

}  // namespace shunt
