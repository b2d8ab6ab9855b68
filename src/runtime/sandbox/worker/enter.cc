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

// Out of the way of the program's streams, and closed when it starts.
UniqueFd MoveAside(UniqueFd fd) {
  UniqueFd moved(fcntl(fd.get(), F_DUPFD_CLOEXEC, kStreamNumbers));
  Require(static_cast<bool>(moved), "receive a descriptor");
  return moved;
}

struct Order {
  std::vector<std::pair<int, UniqueFd>> streams;
  Message command;
  UniqueFd strings;
};

Order ReceiveOrder(int control) {
  Order order;
  while (!order.strings) {
    UniqueFd carried;
    Require(Envelope::Receive(control, order.command, carried), "receive the command");
    carried = MoveAside(std::move(carried));
    if (order.command.kind == Message::Kind::kCommand) {
      order.strings = std::move(carried);
    } else {
      order.streams.emplace_back(order.command.first, std::move(carried));
    }
  }
  return order;
}

int Report(int control, Message::Kind failure) {
  Envelope::Send(control, {failure, static_cast<std::uint64_t>(errno)});
  return EXIT_FAILURE;
}

}  // namespace

// The agent's variables take effect only here, where LD_PRELOAD can do no harm.
int Enter() {
  const UniqueFd control = MoveAside(UniqueFd(kControlFd));
  const auto [streams, command, file] = ReceiveOrder(control.get());
  std::vector<char*> strings = MapStrings(file.get());
  const auto words_end = 1 + static_cast<std::ptrdiff_t>(command.second);
  strings.insert(strings.begin() + words_end, nullptr);
  strings.push_back(nullptr);

  Lower(RLIMIT_CORE, 0);
  Lower(RLIMIT_NPROC, kMostTasks);
  umask(command.first);
  for (const auto& [number, fd] : streams) Require(dup2(fd.get(), number) >= 0, "attach a stream");
  Envelope::Send(control.get(), {Message::Kind::kEntered});

  if (chdir(strings[0]) != 0) return Report(control.get(), Message::Kind::kNoDirectory);
  environ = &strings[words_end + 1];
  execvp(strings[1], &strings[1]);
  return Report(control.get(), Message::Kind::kNoProgram);
}

}  // namespace shunt::runtime::sandbox
