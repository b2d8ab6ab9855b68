#include "base/io/named_pipe.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/io/memory_file.h"

namespace shunt {
namespace {

// As write(2), but the host program gets no SIGPIPE.
Expected<std::size_t> WriteWithoutSignal(int fd, std::string_view bytes) {
  sigset_t broken;
  sigset_t before;
  sigemptyset(&broken);
  sigaddset(&broken, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken, &before);
  const ssize_t count = write(fd, bytes.data(), bytes.size());
  const int error = errno;
  constexpr timespec kAtOnce{};
  if (count < std::ssize(bytes)) sigtimedwait(&broken, nullptr, &kAtOnce);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (count < 0) return Fail(error);
  return count;
}

bool LacksOtherEnd(int fd) {
  pollfd hangup{fd, 0, 0};
  return poll(&hangup, 1, 0) > 0;
}

}  // namespace

Expected<std::shared_ptr<NamedPipe>> NamedPipe::Make() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return Fail(errno);
  const std::array owned{UniqueFd(ends[0]), UniqueFd(ends[1])};
  return std::make_shared<NamedPipe>(SHUNT_TRY(Reopen(ends[0], O_PATH)));
}

Expected<std::shared_ptr<NamedPipeEnd>> NamedPipeEnd::Open(std::shared_ptr<NamedPipe> pipe,
                                                           int access, const FileInfo& info) {
  NamedPipe& shared = *pipe;
  const std::lock_guard lock(shared.mutex_);
  UniqueFd fd = SHUNT_TRY(Reopen(shared.place_.get(), access | O_NONBLOCK));
  auto end = std::make_shared<NamedPipeEnd>(std::move(pipe), std::move(fd), access, info);
  if (access != O_WRONLY) ++shared.reader_opens_;
  if (access != O_RDONLY) ++shared.writer_opens_;
  shared.opened_.NotifyAll();
  return end;
}

NamedPipeEnd::NamedPipeEnd(std::shared_ptr<NamedPipe> pipe, UniqueFd fd, int access,
                           const FileInfo& info)
    : pipe_(std::move(pipe)),
      fd_(std::move(fd)),
      access_(access),
      info_(info),
      other_opens_(OtherOpens()),
      found_other_end_(!LacksOtherEnd(fd_.get())) {}

std::uint64_t NamedPipeEnd::OtherOpens() const {
  return access_ == O_RDONLY ? pipe_->writer_opens_ : pipe_->reader_opens_;
}

bool NamedPipeEnd::HasMet() const { return found_other_end_ || OtherOpens() != other_opens_; }

bool NamedPipeEnd::HasMetOtherEnd() {
  const std::lock_guard lock(pipe_->mutex_);
  return HasMet();
}

void NamedPipeEnd::AwaitOtherEnd() {
  std::unique_lock lock(pipe_->mutex_);
  pipe_->opened_.Wait(lock, [this] { return HasMet(); });
}

void NamedPipeEnd::Write(std::string_view bytes) {
  if (access_ == O_RDONLY) ThrowWriteError({.code = EBADF});
  if (bytes.empty() && LacksOtherEnd(fd())) throw BrokenPipe();
  while (!bytes.empty()) {
    CheckBudget();
    const Expected<std::size_t> count = WriteWithoutSignal(fd(), bytes);
    if (!count && count.error().code == EPIPE) throw BrokenPipe();
    if (!count && count.error().code != EAGAIN) ThrowWriteError(count.error());
    bytes.remove_prefix(count.value_or(0));
    if (!bytes.empty()) WaitForFd(fd(), POLLOUT);
  }
}

Chunk NamedPipeEnd::Pull() {
  constexpr std::size_t kReadSize = 64 << 10;
  const auto buffer = std::make_shared_for_overwrite<char[]>(kReadSize);
  while (true) {
    CheckBudget();
    const ssize_t count = read(fd(), buffer.get(), kReadSize);
    if (count >= 0) return {{buffer.get(), static_cast<std::size_t>(count)}, buffer};
    if (errno != EAGAIN) ThrowReadError({.code = errno});
    WaitPullable(kNever);
  }
}

bool NamedPipeEnd::WaitPullable(Deadline until) {
  pollfd input{fd(), POLLIN, 0};
  return access_ == O_WRONLY || poll(&input, 1, 0) > 0 || WaitForFd(fd(), POLLIN, until);
}

}  // namespace shunt
