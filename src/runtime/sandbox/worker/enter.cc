#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/sandbox/worker/worker.h"

namespace shunt::runtime::sandbox {
namespace {

// Threads count too. It stops a fork bomb between two looks of the supervisor.
constexpr rlim_t kMostTasks = 4096;

std::vector<char*> MapStrings(int file) {
  const off_t size = lseek(file, 0, SEEK_END);
  void* const memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  Require(memory != MAP_FAILED, "read the command");
  char* const text = static_cast<char*>(memory);
  std::vector<char*> strings;
  for (char* next = text; next < text + size; next += std::strlen(next) + 1)
    strings.push_back(next);
  return strings;
}

void Lower(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit = {std::min(limit.rlim_cur, most), std::min(limit.rlim_max, most)};
  Require(setrlimit(resource, &limit) == 0, "set a limit");
}

int Report(Message::Kind failure) {
  Envelope::Send(kControlFd, {failure, static_cast<std::uint64_t>(errno)});
  return EXIT_FAILURE;
}

}  // namespace

// The agent's variables take effect only here, where LD_PRELOAD can do no harm.
int Enter() {
  Message command;
  std::vector<UniqueFd> fds;
  Require(Envelope::Receive(kControlFd, command, fds) && fds.size() == 4, "receive the command");
  std::vector<char*> strings = MapStrings(fds[0].get());
  const auto words_end = 1 + static_cast<std::ptrdiff_t>(command.second);
  strings.insert(strings.begin() + words_end, nullptr);
  strings.push_back(nullptr);

  Lower(RLIMIT_CORE, 0);
  Lower(RLIMIT_NPROC, kMostTasks);
  umask(command.first);
  for (int fd = 0; fd < 3; ++fd) Require(dup2(fds[fd + 1].get(), fd) == fd, "attach a stream");
  fcntl(kControlFd, F_SETFD, FD_CLOEXEC);
  Envelope::Send(kControlFd, {Message::Kind::kEntered});

  if (chdir(strings[0]) != 0) return Report(Message::Kind::kNoDirectory);
  environ = &strings[words_end + 1];
  execvp(strings[1], &strings[1]);
  return Report(Message::Kind::kNoProgram);
}

}  // namespace shunt::runtime::sandbox
