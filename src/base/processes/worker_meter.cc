#include "base/processes/worker_meter.h"

#include <csignal>
#include <mutex>
#include <thread>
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

constexpr std::size_t kNewWorkerBytes = std::size_t{2} << 20;
constexpr std::size_t kMostIdleBytes = std::size_t{16} << 20;
constexpr std::size_t kDescriptorsOfWorker = 4;

}  // namespace

struct WorkerMeter::Subject {
  // False once it is no longer watched.
  bool Look() {
    const std::lock_guard lock(mutex);
    if (worker == 0) return false;
    const std::size_t bytes = ProcFile::StatusOf(worker).memory().value_or(0);
    if (!memory.TrySet(std::max(bytes, kNewWorkerBytes))) budget->End(Limit::kMemory);
    // Its task would do this too, but may not get the processor soon enough.
    if (budget->ended()) kill(worker, SIGKILL);
    if (load->is_due()) {
      const std::vector<pid_t> threads = ListThreads(worker);
      load->Look(threads.empty() ? std::vector{worker} : threads);
    }
    return true;
  }

  std::mutex mutex;
  pid_t worker = 0;
  std::shared_ptr<Budget> budget = Task::Current()->budget().shared_from_this();
  Charge memory{Resource::kOverhead, kNewWorkerBytes};
  Charge descriptors{Resource::kDescriptors, kDescriptorsOfWorker};
  std::optional<ProcessLoad> load{std::in_place};
};

class WorkerMeter::Watcher {
 public:
  void Add(const std::shared_ptr<Subject>& subject) {
    const std::lock_guard lock(mutex_);
    if (!is_running_) {
      if (const Expected<void> started = RunOnPool([this] { Run(); }); !started)
        throw Unreachable{"cannot start a thread: " + started.error().Message()};
      is_running_ = true;
    }
    added_.push_back(subject);
  }

 private:
  void Run() {
    constexpr std::chrono::milliseconds kPause{10};
    std::vector<std::weak_ptr<Subject>> watched;
    while (true) {
      std::this_thread::sleep_for(kPause + std::chrono::microseconds(100) * watched.size());
      {
        const std::lock_guard lock(mutex_);
        is_running_ = !watched.empty() || !added_.empty();
        if (!is_running_) return;
        watched.insert(watched.end(), added_.begin(), added_.end());
        added_.clear();
      }
      std::erase_if(watched, [](const std::weak_ptr<Subject>& known) {
        const std::shared_ptr<Subject> subject = known.lock();
        return subject == nullptr || !subject->Look();
      });
    }
  }

  std::mutex mutex_;
  bool is_running_ = false;
  std::vector<std::weak_ptr<Subject>> added_;
};

WorkerMeter::WorkerMeter() {
  if (Task::Current() != nullptr) subject_ = std::make_shared<Subject>();
}

void WorkerMeter::Watch(pid_t worker) {
  if (subject_ == nullptr) return;
  subject_->worker = worker;
  PerProcess<Watcher>().Add(subject_);
}

bool WorkerMeter::Stop() {
  const std::shared_ptr<Subject> subject = std::move(subject_);
  if (subject == nullptr) return true;
  const std::lock_guard lock(subject->mutex);
  subject->worker = 0;
  const bool is_as_new =
      subject->memory.amount() <= kMostIdleBytes && !subject->load->is_confined();
  subject->memory.Set(0);
  subject->load.reset();
  return is_as_new;
}

}  // namespace shunt
