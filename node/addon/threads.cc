#include "threads.h"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

namespace shunt::node {
namespace {

struct SpareThreads {
  std::mutex mutex;
  std::condition_variable filled;
  std::deque<std::move_only_function<void()>> waiting;
  std::size_t idle = 0;
};

void Serve(SpareThreads& threads) {
  constexpr std::chrono::seconds kIdleLife{5};
  std::unique_lock lock(threads.mutex);
  while (threads.filled.wait_for(lock, kIdleLife, [&] { return !threads.waiting.empty(); })) {
    std::move_only_function<void()> work = std::move(threads.waiting.front());
    threads.waiting.pop_front();
    --threads.idle;
    lock.unlock();
    std::exchange(work, nullptr)();
    lock.lock();
    ++threads.idle;
  }
  --threads.idle;
}

}  // namespace

bool RunAside(std::move_only_function<void()> work) {
  // Never destroyed, since its threads may outlive main().
  static SpareThreads& threads = *new SpareThreads;
  const std::lock_guard lock(threads.mutex);
  if (threads.idle == threads.waiting.size()) {
    try {
      std::thread(Serve, std::ref(threads)).detach();
    } catch (const std::system_error&) {
      return false;
    }
    ++threads.idle;
  }
  threads.waiting.push_back(std::move(work));
  threads.filled.notify_one();
  return true;
}

}  // namespace shunt::node
