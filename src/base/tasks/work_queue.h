#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace shunt {

// The most threads that work on one queue: its owner and the helpers.
inline constexpr std::size_t kMostWorkers = 8;

// Jobs of one command that idle cores help with, while their results are used in order. The process
// has one helper for each core but one, whoever asks. Without a helper, the owner does the job. So
// helpers count against no limit of jobs. One task uses a queue.
class WorkQueue {
 public:
  // Runs in the owner's task, after those of all earlier jobs.
  using Sequel = std::move_only_function<void()>;
  // Runs in any thread, as a child of the owner's task. It must not wait for another task. What it
  // throws is thrown in place of its sequel, which may be null.
  using Job = std::move_only_function<Sequel()>;

  WorkQueue();
  // Drops what is not finished.
  ~WorkQueue();
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;

  // How many threads may work on a queue here.
  static std::size_t Workers();
  // Whether there are several, and the session has the memory to spare for work done ahead.
  static bool IsWorthwhile();
  // Below kMostWorkers, and different for the threads of one queue. 0 unless this one is helping.
  static std::size_t Rank();
  // Whether this thread is doing a job, which may be ahead of its turn.
  static bool IsInJob();

  // Once there are enough jobs to keep every worker busy, it also finishes the oldest.
  void Add(Job job);
  void FinishOldest();
  void Finish();
  bool empty() const;

 private:
  struct State;

  const std::shared_ptr<State> state_;
};

}  // namespace shunt
