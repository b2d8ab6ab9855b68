#pragma once

#include <sys/types.h>

#include <memory>
#include <span>

#include "base/tasks/cpu_share.h"

namespace shunt {

// Keeps the real threads of one command to their workspace's share of the processor. It belongs to
// the current task's workspace. One thread uses it at a time.
class ProcessLoad {
 public:
  ProcessLoad();
  ~ProcessLoad();
  ProcessLoad(const ProcessLoad&) = delete;
  ProcessLoad& operator=(const ProcessLoad&) = delete;

  bool is_due() const { return share_ != nullptr && Clock::now() >= next_look_; }
  // Counts those that want to run, and moves them to the cores that the workspace has now.
  // `overseer` is a process that measures them. It goes along only with a single thread, which
  // cannot crowd it out.
  void Look(std::span<const pid_t> threads, pid_t overseer = 0);
  bool is_confined() const { return cores_.count > 0; }

 private:
  void SetRunning(int threads);
  void ReleaseOverseer();

  std::shared_ptr<CpuShare> share_;
  Deadline next_look_;
  int running_ = 0;
  CoreRange cores_;
  pid_t confined_overseer_ = 0;
};

}  // namespace shunt
