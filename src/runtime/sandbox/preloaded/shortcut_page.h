#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "runtime/sandbox/preloaded/survey.h"

// The shortcut is a page that a process shares with the broker, to save round trips. Its answers
// are those that the system calls would get. The broker trusts nothing on it.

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

  static std::uint64_t KeyOf(dev_t device, ino_t inode) {
    return inode * 0x9E37'79B9'7F4A'7C15 + device;
  }

  // For one question or survey, until `stage` is kFree again.
  bool Take() {
    pid_t free = kFree;
    return stage.compare_exchange_strong(free, kWriting);
  }

  // While a thread asks for one file's status after another, the broker listens on another core,
  // and nobody enters the kernel or sleeps. Zero while it does not.
  std::atomic<pid_t> listened_to;
  std::atomic<pid_t> stage;
  // The keys of files just opened, whose status is the kernel's but for the owner.
  std::atomic<std::uint64_t> system_file;
  std::atomic<std::uint64_t> workspace_file;

  // As fstatat has them.
  alignas(64) int directory;
  int flags;
  int error;
  struct stat status;
  std::array<char, 1024> path;

  Survey survey;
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
