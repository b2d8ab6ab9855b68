// Preloaded into the programs that look at many files. It stands in for the C library's `stat` and
// its kin, and takes the shortcut whenever it can.

#include "runtime/sandbox/preloaded/shortcut.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "base/io/file_info.h"
#include "runtime/sandbox/protocol.h"

namespace shunt::runtime::sandbox {
namespace {

std::atomic<ShortcutPage*> shared_page{nullptr};
std::atomic<unsigned long> calls_made{0};

// The program and its children must not find what only the loader was to read.
[[gnu::constructor]] void HideVariable() { unsetenv("LD_PRELOAD"); }

// Null until the process has shown that it makes many calls.
ShortcutPage* PageIfWorthwhile() {
  constexpr unsigned long kCallsWorthAPage = 100;
  if (ShortcutPage* const page = shared_page) return page;
  return ++calls_made % kCallsWorthAPage == 0 ? SharePage() : nullptr;
}

std::chrono::nanoseconds Now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// False if the question is taken back. Once the broker has it, it is never asked again.
bool AwaitAnswer(ShortcutPage& page, pid_t thread) {
  constexpr std::chrono::microseconds kPatience{100};
  const auto until = Now() + kPatience;
  for (pid_t stage = page.stage; stage != ShortcutPage::kAnswered; stage = page.stage) {
    if (page.listened_to == thread && Now() < until) {
      RelaxCore();
    } else if (stage == thread) {
      if (page.stage.compare_exchange_strong(stage, ShortcutPage::kFree)) return false;
    } else if (page.stage.compare_exchange_strong(stage, ShortcutPage::kAwaited)) {
      const int errno_before = errno;
      syscall(SYS_futex, &page.stage, FUTEX_WAIT, ShortcutPage::kAwaited, nullptr);
      errno = errno_before;
    }
  }
  return true;
}

bool Ask(ShortcutPage& page, int directory, const char* path, int flags) {
  const auto thread = static_cast<pid_t>(syscall(SYS_gettid));
  if (page.listened_to != thread) return false;
  const std::size_t size = std::strlen(path) + 1;
  if (size > page.path.size() || !page.Take()) return false;
  page.directory = directory;
  page.flags = flags;
  std::memcpy(page.path.data(), path, size);
  page.stage = thread;
  return AwaitAnswer(page, thread);
}

int Status(int directory, const char* path, struct stat* status, int flags) {
  ShortcutPage* const page = PageIfWorthwhile();
  if (page == nullptr || path == nullptr || (flags & AT_EMPTY_PATH) != 0 ||
      !Ask(*page, directory, path, flags))
    return static_cast<int>(syscall(SYS_newfstatat, directory, path, status, flags));
  const int error = page->error;
  if (error == 0) *status = page->status;
  page->stage = ShortcutPage::kFree;
  if (error != 0) errno = error;
  return error != 0 ? -1 : 0;
}

bool AnswerFromKernel(const ShortcutPage& page, int fd, struct stat* status) {
  const bool is_open = syscall(SYS_fstat, fd, status, kAskKernel) == 0;
  // The C library's own fstat must not find that argument still in its register.
  syscall(SYS_getpid, 0, 0, 0);
  if (!is_open) return false;
  const std::uint64_t key = ShortcutPage::KeyOf(status->st_dev, status->st_ino);
  const bool is_system = key == page.system_file;
  status->st_uid = status->st_gid = is_system ? 0 : kUserId;
  return is_system || key == page.workspace_file;
}

}  // namespace

ShortcutPage* SharePage() {
  if (ShortcutPage* const page = shared_page) return page;
  const int errno_before = errno;
  const UniqueFd file(static_cast<int>(CallService(Service::kShareShortcutPage)));
  void* const page =
      mmap(nullptr, sizeof(ShortcutPage), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (page != MAP_FAILED) shared_page = static_cast<ShortcutPage*>(page);
  errno = errno_before;
  return shared_page;
}

#pragma GCC visibility push(default)
extern "C" {

int StatAt(int directory, const char* path, struct stat* status, int flags) {
  return Status(directory, path, status, flags);
}

int StatOpenFile(int fd, struct stat* status) {
  const ShortcutPage* const page = PageIfWorthwhile();
  if (page != nullptr && AnswerFromKernel(*page, fd, status)) return 0;
  return static_cast<int>(syscall(SYS_fstat, fd, status, 0));
}

int Stat(const char* path, struct stat* status) { return Status(AT_FDCWD, path, status, 0); }

int StatLink(const char* path, struct stat* status) {
  return Status(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
}
#pragma GCC visibility pop

}  // namespace shunt::runtime::sandbox
