#include "interrupt.h"

#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <system_error>
#include <utility>

namespace shunt::python {
namespace {

// Cancelling takes locks, which a signal handler may not, so the handler wakes a thread to do it.
struct Watcher {
  sem_t woken;
  std::atomic<bool> interrupted = false;
  std::mutex mutex;
  Interruptible* innermost = nullptr;
};

Watcher* watcher = nullptr;  // Never destroyed, since its thread outlives main().
unsigned long main_thread = 0;
struct sigaction hosts_action;
thread_local bool is_active = false;

void OnInterrupt(int number, siginfo_t* info, void* context) {
  if (hosts_action.sa_handler == SIG_IGN) return;
  const int saved_errno = errno;
  if (hosts_action.sa_handler == SIG_DFL) {
    signal(number, SIG_DFL);
    raise(number);
  } else if ((hosts_action.sa_flags & SA_SIGINFO) != 0) {
    hosts_action.sa_sigaction(number, info, context);
  } else {
    hosts_action.sa_handler(number);
  }
  watcher->interrupted = true;
  sem_post(&watcher->woken);
  errno = saved_errno;
}

void InstallHandler() {
  struct sigaction action{};
  action.sa_sigaction = OnInterrupt;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGINT, &action, &hosts_action);
}

void RestoreHandler() {
  struct sigaction replaced;
  sigaction(SIGINT, &hosts_action, &replaced);
  // A callback has set a handler of its own, which stands.
  if (replaced.sa_sigaction != OnInterrupt) sigaction(SIGINT, &replaced, nullptr);
}

void AfterFork() {
  if (watcher != nullptr && watcher->innermost != nullptr) RestoreHandler();
  watcher = nullptr;
  is_active = false;
  main_thread = PyThread_get_thread_ident();
}

}  // namespace

void Interruptible::SetMainThread(unsigned long ident) {
  main_thread = ident;
  pthread_atfork(nullptr, nullptr, AfterFork);
}

void* Interruptible::Watch(void* /*unused*/) {
  while (true) {
    sem_wait(&watcher->woken);
    const std::lock_guard lock(watcher->mutex);
    if (!watcher->interrupted.exchange(false)) continue;
    for (const Interruptible* line = watcher->innermost; line != nullptr; line = line->outer_)
      line->cancel_->Cancel();
  }
}

void Interruptible::StartWatcher() {
  watcher = new Watcher;
  sem_init(&watcher->woken, 0, 0);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  sigset_t blocked;
  sigfillset(&blocked);
  sigset_t before;
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  pthread_t thread;
  const int error = pthread_create(&thread, &attributes, Watch, nullptr);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  if (error == 0) return;
  delete std::exchange(watcher, nullptr);
  throw std::system_error(error, std::generic_category(), "cannot start a thread");
}

Interruptible::Interruptible(std::optional<CancelToken>& cancel) {
  if (!IsMainThread()) return;
  if (watcher == nullptr) StartWatcher();
  cancel_ = cancel ? &*cancel : &cancel.emplace();
  long_call_.emplace([this] { Catch(); });
}

void Interruptible::Catch() {
  if (watcher == nullptr) return;  // A fork has left it behind.
  is_catching_ = true;
  const std::lock_guard lock(watcher->mutex);
  outer_ = std::exchange(watcher->innermost, this);
  if (outer_ != nullptr) return;
  is_active = true;
  watcher->interrupted = false;
  InstallHandler();
}

Interruptible::~Interruptible() {
  if (!is_catching_ || !is_active) return;
  const std::lock_guard lock(watcher->mutex);
  watcher->innermost = outer_;
  if (outer_ != nullptr) return;
  is_active = false;
  RestoreHandler();
}

bool Interruptible::IsMainThread() { return PyThread_get_thread_ident() == main_thread; }

void Interruptible::RaiseIfInterrupted() {
  if (cancel_ != nullptr && PyErr_CheckSignals() != 0) throw nanobind::python_error();
}

}  // namespace shunt::python
