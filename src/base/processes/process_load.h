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
  ~ProcessLoad() { SetRunning(0); }
  ProcessLoad(const ProcessLoad&) = delete;
  ProcessLoad& operator=(const ProcessLoad&) = delete;

  bool is_due() const { return share_ != nullptr && Clock::now() >= next_look_; }
  // Counts those that want to run, and moves them to the cores that the workspace has now.
  void Look(std::span<const pid_t> threads);
  bool is_confined() const { return cores_.count > 0; }

 private:
  void SetRunning(int threads);

  std::shared_ptr<CpuShare> share_;
  Deadline next_look_;
  int running_ = 0;
  CoreRange cores_;
};

}  // namespace shunt
