#include "base/processes/process_load.h"

#include <sched.h>

#include <algorithm>

#include "base/processes/proc_file.h"
#include "base/tasks/task.h"

namespace shunt {
namespace {

constexpr std::chrono::milliseconds kBetweenLooks{100};

cpu_set_t CoresIn(CoreRange range) {
  cpu_set_t cores{};
  sched_getaffinity(getpid(), sizeof cores, &cores);
  for (int core = 0, rank = 0; range.count > 0 && core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &cores)) continue;
    if (rank < range.first || rank >= range.first + range.count) CPU_CLR(core, &cores);
    ++rank;
  }
  return cores;
}

}  // namespace

ProcessLoad::ProcessLoad() : next_look_(After(kBetweenLooks / 2)) {
  if (const Task* task = Task::Current()) share_ = task->budget().quota()->cpu;
}

ProcessLoad::~ProcessLoad() {
  SetRunning(0);
  ReleaseOverseer();
}

void ProcessLoad::ReleaseOverseer() {
  if (confined_overseer_ == 0) return;
  const cpu_set_t all = CoresIn({});
  sched_setaffinity(std::exchange(confined_overseer_, 0), sizeof all, &all);
}

void ProcessLoad::SetRunning(int threads) {
  if (threads != running_) share_->AddProcessLoad(threads - std::exchange(running_, threads));
}

void ProcessLoad::Look(std::span<const pid_t> threads, pid_t overseer) {
  constexpr int kPauseToWork = 20;
  const Deadline start = Clock::now();
  SetRunning(static_cast<int>(std::ranges::count_if(
      threads, [](pid_t thread) { return ProcFile::StatusOf(thread).is_running(); })));
  const CoreRange before = std::exchange(cores_, share_->cores());
  // Again and again, since a program may move itself.
  if (is_confined() || before != cores_) {
    const cpu_set_t cores = CoresIn(cores_);
    for (const pid_t thread : threads) sched_setaffinity(thread, sizeof cores, &cores);
    if (overseer == 0 || threads.size() > 1 || !is_confined()) {
      ReleaseOverseer();
    } else if (std::exchange(confined_overseer_, overseer) == 0 || before != cores_) {
      sched_setaffinity(overseer, sizeof cores, &cores);
    }
  }
  next_look_ = After(std::clamp<Clock::duration>((Clock::now() - start) * kPauseToWork,
                                                 kBetweenLooks, kBetweenLooks * 5));
}

}  // namespace shunt
