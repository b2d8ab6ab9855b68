#pragma once

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include "base/unique_fd.h"

// What shunt and the `sandbox` worker program agree on. The worker is started as
//
//     sandbox supervise MEMORY PROCESSES mount|none SOURCE... -- BWRAP ARG...
//
// It makes namespaces, lays out kStage in them, and runs bubblewrap, which in turn runs
//
//     sandbox enter
//
// That takes the kStream and kCommand messages and becomes the program. The worker's status is the
// program's.

namespace shunt::runtime::sandbox {

// A tmpfs that only the worker and bubblewrap see. It covers a folder that every host has and that
// neither needs. The Nth SOURCE is bound to "N" in it.
inline constexpr const char* kStage = "/sys";
inline constexpr const char* kStagedView = "/sys/view";
inline constexpr const char* kStagedTmp = "/sys/tmp";
inline constexpr const char* kStagedShm = "/sys/shm";
inline constexpr const char* kStagedUsers = "/sys/passwd";
inline constexpr const char* kStagedGroups = "/sys/group";

// Where bubblewrap finds the seccomp filter.
inline constexpr int kFilterFd = 5;
// The numbers of a program's streams are below this.
inline constexpr int kStreamNumbers = 256;

struct Message {
  enum class Kind : std::uint64_t {
    // From shunt.
    kStream,  // Its number in the program. It carries a pipe's end.
    // The umask and the number of words. It carries a file of strings that each end in NUL: the
    // directory, the words, the variables.
    kCommand,
    // From the worker.
    kMounted,      // The user and group that own the files. It carries /dev/fuse.
    kEntered,      // The sandbox stands.
    kNoDirectory,  // An errno.
    kNoProgram,    // An errno.
    kUsage,        // Bytes of memory, and processes. Past a limit, the worker has killed them.
  };

  Kind kind = Kind::kCommand;
  std::uint64_t first = 0;
  std::uint64_t second = 0;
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

  // False once the other end has closed.
  static bool Receive(int socket, Message& message, UniqueFd& carried) {
    Envelope envelope(message);
    ssize_t size = 0;
    do {  // A peer that left a message unread is reported once, ahead of what it sent.
      size = recvmsg(socket, &envelope.header_, MSG_CMSG_CLOEXEC);
    } while (size < 0 && (errno == EINTR || errno == ECONNRESET));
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
