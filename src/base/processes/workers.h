#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <typeindex>
#include <utility>
#include <vector>

#include "base/processes/child.h"
#include "base/processes/worker_meter.h"
#include "base/tasks/budget.h"

// Pools of confined processes, for engines that cannot be interrupted.
//
// A worker is a dynamically linked program in libexec/shunt/ that reads frames on stdin and writes
// frames on stdout, each behind a 4-byte little-endian length, and leaves when stdin ends. Before
// its main() runs, confine.so takes away all but computing, memory, threads, clocks, random bytes
// and the descriptors that it already has; any other system call fails with EPERM.

namespace shunt {

// A worker exits with this status when it runs out of memory.
inline constexpr int kWorkerOutOfMemory = 65;
inline constexpr std::size_t kMaxFrameSize = std::size_t{256} << 20;

struct WorkerProgram {
  std::string_view name;        // Of the file in libexec/shunt/.
  std::string_view argument{};  // Its only one, if any.
  // A value of TZ for libc to load before the worker is confined. Such a worker is not pooled.
  std::string_view zone{};
  std::size_t stack_bytes = 0;  // What it maps for the threads that it starts.
  // How to start a program from elsewhere, for which `name` only names the pool. It installs the
  // filter itself once it has loaded. Its memory is measured, since it cannot ask for more.
  const Child::Options* foreign = nullptr;
  bool prefers_huge_pages = false;  // For a heap that may grow large, and fast.
};

// Policies have workers of their own.
enum class WorkerUse { kAgent, kPolicy };

class Worker;
class Workers;

// The use of one worker, by one task at a time. Unless Release() is called, the worker is killed,
// so a Stop or a fault never leaves one in the pool half-way through a conversation.
//
// If the worker has died, Send() and Receive() throw Unreachable, or call OutOfMemory() if that is
// why. A frame that would not fit in limits.memory ends the line.
class WorkerLease {
 public:
  WorkerLease(WorkerLease&&) noexcept;
  ~WorkerLease();

  void Send(std::string_view frame);
  // Holds a frame back until the next Send(), Receive() or Release(), to save a system call.
  void Queue(std::string_view frame);
  // The next frame. It is valid until the next Receive() or Release().
  std::string_view Receive();

  // Names limits.memory: an agent's line ends through ExceedLimit(), a policy gets Unreachable.
  [[noreturn]] void OutOfMemory() const;

  // Gives back a worker that is ready for another user. It may still owe `unwanted_replies` frames,
  // which the next user never sees. The lease is then spent.
  void Release(int unwanted_replies = 0);

 private:
  friend class Workers;
  using Pool = std::vector<std::unique_ptr<Worker>>;

  WorkerLease(Workers& workers, Pool* pool, std::unique_ptr<Worker> worker, WorkerMeter meter);

  Workers& workers_;
  Pool* pool_;  // Null if the worker is for one use.
  std::unique_ptr<Worker> worker_;
  WorkerMeter meter_;
  MemoryCharge frame_charge_;
};

// Thread-safe. It must outlive its leases.
class Workers {
 public:
  explicit Workers(std::string directory);
  ~Workers();

  // An idle worker or a new one; it never waits for a busy one. An agent's worker counts
  // against its session's memory, and a policy's is capped a little above the limit. Throws
  // Unreachable if none can be started.
  WorkerLease Acquire(const WorkerProgram& program, WorkerUse use);

  // For a program that is slow to start. It does not wait for it.
  void KeepOneReady(const WorkerProgram& program, WorkerUse use);

  const std::string& directory() const { return directory_; }

  // The one T of these workers' workspaces, made on first use. It must be thread-safe itself.
  template <typename T>
  T& Shared() {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<void>& shared = shared_[typeid(T)];
    if (shared == nullptr) shared = std::make_shared<T>();
    return *static_cast<T*>(shared.get());
  }

 private:
  friend class WorkerLease;
  using Pool = WorkerLease::Pool;

  Pool& FindPool(const WorkerProgram& program, WorkerUse use);
  std::unique_ptr<Worker> TakeIdle(Pool& pool);
  void KeepIdle(Pool& pool, std::unique_ptr<Worker> worker);

  const std::string directory_;
  std::mutex mutex_;
  std::map<std::pair<std::string, WorkerUse>, Pool> pools_;
  std::map<std::type_index, std::shared_ptr<void>> shared_;
};

}  // namespace shunt
