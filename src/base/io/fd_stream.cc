#include "base/io/fd_stream.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/io/memory_stream.h"
#include "base/tasks/wait.h"

namespace shunt {
namespace {

constexpr std::size_t kReadSize = 64 << 10;

class FdSource final : public PulledStream {
 public:
  explicit FdSource(int fd) : fd_(fd) {}

  // Never a regular file, as it cannot seek. Tools tell /dev/null from a pipe, though.
  FileInfo Info() override {
    struct stat status{};
    if (fstat(fd_, &status) == 0 && S_ISCHR(status.st_mode)) {
      return {.type = FileType::kCharDevice, .mode = 0666};
    }
    return PulledStream::Info();
  }

 private:
  Chunk Pull() override {
    const auto buffer = std::make_shared_for_overwrite<char[]>(kReadSize);
    while (true) {
      WaitPullable(kNever);
      const ssize_t count = read(fd_, buffer.get(), kReadSize);
      if (count >= 0) return {{buffer.get(), static_cast<std::size_t>(count)}, buffer};
      if (errno != EINTR && errno != EAGAIN) ThrowReadError({.code = errno});
    }
  }

  // Looks first, since a wait would send the other stages of a pipeline to threads.
  bool WaitPullable(Deadline until) override {
    pollfd input{fd_, POLLIN, 0};
    return poll(&input, 1, 0) > 0 || WaitForFd(fd_, POLLIN, until);
  }

  const int fd_;
};

}  // namespace

StreamPtr MakeFdSource(int fd) { return std::make_shared<FdSource>(fd); }

}  // namespace shunt
