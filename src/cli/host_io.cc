#include "cli/host_io.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

namespace shunt::cli {
namespace {

constexpr std::size_t kLargestText = std::size_t{64} << 20;

std::unexpected<Error> SystemError(int code) {
  return std::unexpected(Error{std::strerror(code), code});
}

// Whether a failed call should be made again. The caller may have left `fd` non-blocking.
bool AwaitRetry(int fd, short event) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd wanted{.fd = fd, .events = event};
  return poll(&wanted, 1, -1) >= 0 || errno == EINTR;
}

}  // namespace

void PrepareStandardStreams() {
  std::signal(SIGPIPE, SIG_IGN);
  // Else the next file opened would take the stream's number. The wrong direction keeps it failing.
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

int WriteAll(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (!AwaitRetry(fd, POLLOUT)) {
      return errno;
    }
  }
  return 0;
}

int StatusAfterWrite(int error) {
  if (error == 0) return 0;
  if (error == EPIPE) return 128 + SIGPIPE;
  Complain(std::string("write error: ") + std::strerror(error));
  return 1;
}

int Print(std::string_view text) { return StatusAfterWrite(WriteAll(STDOUT_FILENO, text)); }

void Complain(std::string_view message) {
  WriteAll(STDERR_FILENO, "shunt: " + std::string(message) + "\n");
}

Expected<bool> ReadMore(int fd, std::string& text) {
  if (text.size() > kLargestText) return std::unexpected(Error{"longer than 64 MiB", EFBIG});
  char buffer[1 << 16];
  while (true) {
    const ssize_t count = read(fd, buffer, sizeof buffer);
    if (count >= 0) {
      text.append(buffer, count);
      return count > 0;
    }
    if (!AwaitRetry(fd, POLLIN)) return SystemError(errno);
  }
}

Expected<std::string> ReadScript(const std::string& path) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return SystemError(errno);
  std::string text;
  Expected<bool> more = true;
  while (more && *more) more = ReadMore(fd, text);
  close(fd);
  if (!more) return std::unexpected(more.error());
  return text;
}

}  // namespace shunt::cli
