#pragma once

#include <seccomp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include "base/io/unique_fd.h"

// What shunt and the `sandbox` worker agree on. The worker is started as `sandbox PATH...`, with
// the parts of the host that may be executed.
//
// It forks the nursery, which confines itself, and from then on traces that and all its
// descendants. The nursery keeps a few children waiting in Service::kAttach. For each command,
// shunt gives one of them the streams and the words, and it becomes the command's first process.

namespace shunt::runtime::sandbox {

// The numbers of a program's streams are below this.
inline constexpr int kStreamNumbers = 256;
// Threads and processes of one command, together.
inline constexpr std::size_t kMostTasks = 4096;

// Two system calls that no program needs stand for calls to the broker. Their numbers are real
// ones, since a container's own filter refuses any other.

// The worker turns execve into this, with the arguments of execveat. The answer has a descriptor of
// the program in its low half, and the length of the path in its high half.
inline constexpr int kPrepareExecCall = SCMP_SYS(remap_file_pages);
// Its first argument is a Service.
inline constexpr int kServiceCall = SCMP_SYS(mq_getsetattr);

enum class Service : std::uint8_t {
  // Waits for a command, and installs its streams. The answer is a descriptor of strings that each
  // end in NUL: the number of words, the program's path, the words, the variables.
  kAttach,
  kCannotStart,  // With an errno.
  kBecomeNursery,
  kShareShortcutPage,  // The answer is a descriptor of it. A program gets one only once.
  kSurvey,             // With the number of questions on that page.
};

inline long CallService(Service service, std::uint64_t argument = 0) {
  return syscall(kServiceCall, static_cast<long>(service), argument);
}

// As a third argument of fstat, it lets the kernel answer. That tells only how the host sees a file
// which the process has open.
inline constexpr std::uint32_t kAskKernel = 0x5EE4'C0DE;

struct Message {
  enum class Kind : std::uint64_t {
    // From shunt.
    kBegin,    // A child of the nursery starts a command: its id, and the memory and job limits.
    kPromote,  // The command's one process replaces the nursery, which ends the command.
    kResume,   // A process, and its stack pointer after kExecuted, or zero to kill it.
    kSignal,   // Its number, for the first process.
    kMeasure,  // The answer is kUsage, and then kMeasured.
    // From the worker.
    kConfined,  // It carries the descriptor on which the stopped calls arrive.
    kForked,    // The thread that did it, the new one, and whether that is of the same process.
    kExecuted,  // The process, the thread that did it, and the stack pointer. Nothing has run yet.
    kGone,      // A thread.
    kUsage,     // Bytes of memory, processes and threads. Past a limit, the worker kills them.
    kMeasured,
    kEnded,  // The first process's status. All the others are gone too.
  };

  Kind kind = Kind::kEnded;
  std::uint64_t first = 0;
  std::uint64_t second = 0;
  std::uint64_t third = 0;
};

// A message in transit on a SOCK_SEQPACKET socket. It may carry one descriptor.
class Envelope {
 public:
  static bool Send(int socket, Message message, int fd = -1, int flags = 0) {
    Envelope envelope(message);
    msghdr& header = envelope.header_;
    cmsghdr* const rights = CMSG_FIRSTHDR(&header);
    *rights = {CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(rights), &fd, sizeof fd);
    if (fd < 0) header.msg_controllen = 0;
    return TEMP_FAILURE_RETRY(sendmsg(socket, &header, MSG_NOSIGNAL | flags)) > 0;
  }

  // False, with EPIPE, once the other end has closed.
  static bool Receive(int socket, Message& message, UniqueFd& carried, int flags = 0) {
    Envelope envelope(message);
    ssize_t size = 0;
    do {  // A peer that left a message unread is reported once, ahead of what it sent.
      size = recvmsg(socket, &envelope.header_, MSG_CMSG_CLOEXEC | flags);
    } while (size < 0 && (errno == EINTR || errno == ECONNRESET));
    if (size == 0) errno = EPIPE;
    if (size <= 0) return false;
    int fd = -1;
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header_)) {
      std::memcpy(&fd, CMSG_DATA(rights), sizeof fd);
    }
    carried = UniqueFd(fd);
    return true;
  }

 private:
  explicit Envelope(Message& message) : body_{&message, sizeof message} {}

  iovec body_;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> rights_{};
  msghdr header_{.msg_iov = &body_,
                 .msg_iovlen = 1,
                 .msg_control = rights_.data(),
                 .msg_controllen = rights_.size()};
};

}  // namespace shunt::runtime::sandbox
