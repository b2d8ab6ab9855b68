#include "base/tasks/thread_pool.h"

#include <pthread.h>
#include <sched.h>

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/tasks/per_process.h"

namespace shunt {
namespace {

constexpr std::size_t kStackSize = 8 << 20;
constexpr std::chrono::seconds kIdleLife{3};

struct Worker {
  std::move_only_function<void()> work;
  std::condition_variable assigned;
  std::atomic<bool> is_assigned{false};
  pthread_t thread{};
  std::optional<cpu_set_t> cores;  // Where it may run once it has begun its work.
};

constinit thread_local bool expects_more_work = false;

struct Pool {
  std::mutex mutex;
  std::vector<Worker*> idle;
};

void* Serve(void* argument) {
  const std::unique_ptr<Worker> self(static_cast<Worker*>(argument));
  self->thread = pthread_self();
  Pool& pool = PerProcess<Pool>();
  while (true) {
    if (const std::optional cores = std::exchange(self->cores, std::nullopt))
      sched_setaffinity(0, sizeof *cores, &*cores);
    std::exchange(self->work, nullptr)();
    std::unique_lock lock(pool.mutex);
    pool.idle.push_back(self.get());
    if (std::exchange(expects_more_work, false)) {
      self->is_assigned = false;
      lock.unlock();
      SpinBriefly(self->is_assigned);
      lock.lock();
    }
    if (!self->assigned.wait_for(lock, kIdleLife, [&] { return self->work != nullptr; })) {
      std::erase(pool.idle, self.get());
      return nullptr;
    }
  }
}

// The kernel would often queue a thread behind the busy one that starts or wakes it, for
// milliseconds, beside an idle core. So it begins on these: all of `model`'s cores but this one.
std::optional<cpu_set_t> OtherCores(pthread_t model, Worker& worker) {
  cpu_set_t others;
  const int here = sched_getcpu();
  if (here < 0 || pthread_getaffinity_np(model, sizeof others, &others) != 0 ||
      CPU_COUNT(&others) < 2)
    return std::nullopt;
  worker.cores = others;
  CPU_CLR(here, &others);
  return others;
}

int StartDetached(Worker* worker, bool is_placed) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  if (const std::optional others = is_placed ? OtherCores(pthread_self(), *worker) : std::nullopt)
    pthread_attr_setaffinity_np(&attributes, sizeof *others, &*others);
  // The host's signals stay with the host's threads.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  sigset_t before;
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  pthread_t thread;
  const int error = pthread_create(&thread, &attributes, Serve, worker);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  // The host may forbid a choice of cores.
  return error != 0 && is_placed ? StartDetached(worker, /*is_placed=*/false) : error;
}

}  // namespace

Expected<void> RunOnPool(std::move_only_function<void()>&& work, Core core) {
  Pool& pool = PerProcess<Pool>();
  if (const std::lock_guard lock(pool.mutex); !pool.idle.empty()) {
    Worker* worker = pool.idle.back();
    pool.idle.pop_back();
    worker->work = std::move(work);
    if (const auto others =
            core == Core::kOther ? OtherCores(worker->thread, *worker) : std::nullopt)
      pthread_setaffinity_np(worker->thread, sizeof *others, &*others);
    worker->assigned.notify_one();
    worker->is_assigned = true;
    return {};
  }
  auto* worker = new Worker{std::move(work)};
  if (const int error = StartDetached(worker, /*is_placed=*/true)) {
    work = std::move(worker->work);
    delete worker;
    return Fail(error);
  }
  return {};
}

void ExpectMoreWork() { expects_more_work = true; }

void SpinBriefly(const std::atomic<bool>& flag) {
  const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(60);
  while (!flag && std::chrono::steady_clock::now() < until) std::this_thread::yield();
}

void RunOnPoolOrHere(std::move_only_function<void()> work) {
  // NOLINTNEXTLINE(bugprone-use-after-move): a failure gives it back.
  if (!RunOnPool(std::move(work))) work();
}

}  // namespace shunt
