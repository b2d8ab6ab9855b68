#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include <array>
#include <atomic>

// The shortcut: while a thread asks for one file's status after another, the broker listens on
// another core at a page that the two share, and nobody enters the kernel or sleeps. It gives the
// answer that the system call would get. The broker trusts nothing on the page.

namespace shunt::runtime::sandbox {

// Where the loader finds the library of this folder. Nothing else sees it there.
inline constexpr const char* kShortcutLibrary = "/dev/shunt-shortcut.so";

struct ShortcutPage {
  // Between kWriting and kTaken, `stage` is the id of the thread that asks.
  static constexpr pid_t kFree = 0;
  static constexpr pid_t kWriting = -1;
  static constexpr pid_t kTaken = -2;
  static constexpr pid_t kAwaited = -3;  // Taken, and the thread has gone to sleep.
  static constexpr pid_t kAnswered = -4;

  std::atomic<pid_t> listened_to;  // Zero while the broker does not listen.
  std::atomic<pid_t> stage;

  // As fstatat has them.
  alignas(64) int directory;
  int flags;
  int error;
  struct stat status;
  std::array<char, 1024> path;
};

// For each turn of a loop that waits for the other core.
inline void RelaxCore() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

}  // namespace shunt::runtime::sandbox
