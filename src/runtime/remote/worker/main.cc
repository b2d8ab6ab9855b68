// The helper: a static program that shunt uploads to the far end of a byte pipe.

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "runtime/remote/worker/helper.h"

namespace shunt::runtime::remote {
namespace {

bool ReadExactly(std::string& bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(kChannelFd, &bytes[done], bytes.size() - done));
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

}  // namespace

bool WriteAll(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

std::optional<Message> Receive() {
  std::string head(sizeof(Header), '\0');
  if (!ReadExactly(head)) return std::nullopt;
  const Header header = *PeekHeader(head);
  Message message{header.kind, std::string(header.size, '\0')};
  if (!ReadExactly(message.payload)) return std::nullopt;
  return message;
}

bool Send(Kind kind, std::string_view payload) {
  std::string bytes;
  Append(bytes, kind, 0, payload);
  return WriteAll(kChannelFd, bytes);
}

}  // namespace shunt::runtime::remote

// Without an argument it only shows that it can run. The argument is the folder that it was put in.
int main(int argc, char** argv) {
  if (argc != 2) return EXIT_SUCCESS;
  unlink(argv[0]);
  rmdir(argv[1]);
  // Keeps commands of the same user away from the link's descriptors.
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(SIGPIPE, SIG_IGN);
  shunt::runtime::remote::ServeLink();
  return EXIT_SUCCESS;
}
