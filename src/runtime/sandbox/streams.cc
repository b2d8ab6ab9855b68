#include "runtime/sandbox/streams.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "base/budget.h"
#include "base/scope_exit.h"
#include "base/unreachable.h"
#include "base/wait.h"

namespace shunt::runtime::sandbox {
namespace {

constexpr std::size_t kPipeSize = 64 << 10;

}  // namespace

Streams::Streams(const Descriptors& fds) : fds_(fds), pipes_{MakePipe(true), MakePipe(false)} {
  if (fds.Get(1) != fds.Get(2)) pipes_[2] = MakePipe(false);
}

Streams::Pipe Streams::MakePipe(bool is_input) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw Unreachable{"cannot make a pipe: " + IoError{errno}.Message()};
  }
  Pipe pipe{UniqueFd(ends[is_input ? 1 : 0]), UniqueFd(ends[is_input ? 0 : 1])};
  fcntl(pipe.near.get(), F_SETFL, O_NONBLOCK);
  // The program may be another user, and may open it again as /dev/stdout.
  fchmod(pipe.far.get(), DEFFILEMODE);
  return pipe;
}

std::array<int, 3> Streams::far_ends() const {
  return {pipes_[0].far.get(), pipes_[1].far.get(), pipes_[pipes_[2].far ? 2 : 1].far.get()};
}

void Streams::CloseFarOutputs() {
  pipes_[1].far = {};
  pipes_[2].far = {};
}

// The far end stays open here too, so a write never raises SIGPIPE.
void Streams::FeedInput() {
  const UniqueFd pipe = std::move(pipes_[0].near);
  const StreamPtr& source = fds_.Get(0);
  while (source != nullptr) {
    CheckBudgetNow();
    Chunk chunk = source->Read(Stream::kAnySize, Stream::kNoDelimiter);
    if (chunk.bytes.empty()) return;
    const ScopeExit keep_rest([&] {
      if (!chunk.bytes.empty()) source->Unread(std::move(chunk));
    });
    while (!chunk.bytes.empty()) {
      const ssize_t count = write(pipe.get(), chunk.bytes.data(), chunk.bytes.size());
      if (count > 0) chunk.bytes.remove_prefix(count);
      if (!chunk.bytes.empty()) WaitForFd(pipe.get(), POLLOUT);
    }
  }
}

void Streams::GiveBackInput() {
  const int pipe = pipes_[0].far.get();
  int size = 0;
  if (ioctl(pipe, FIONREAD, &size) != 0 || size <= 0) return;
  std::string rest(size, '\0');
  if (read(pipe, rest.data(), rest.size()) == size) fds_[0].Unread(Chunk::Own(std::move(rest)));
}

void Streams::CarryOutput() {
  // After a failed write, the program must not wait for us.
  const ScopeExit close_both([this] {
    pipes_[1].near = {};
    pipes_[2].near = {};
  });
  std::string buffer(kPipeSize, '\0');
  while (pipes_[1].near || pipes_[2].near) {
    std::array events{pollfd{pipes_[1].near.get(), POLLIN}, pollfd{pipes_[2].near.get(), POLLIN}};
    WaitForFds(events);
    for (const int number : {1, 2}) {
      if (events[number - 1].revents != 0 && !Carry(number, buffer)) pipes_[number].near = {};
    }
  }
}

// False at the end, or when the reader has gone: the program then gets its own SIGPIPE.
bool Streams::Carry(int number, std::span<char> buffer) {
  const ssize_t count = read(pipes_[number].near.get(), buffer.data(), buffer.size());
  if (count <= 0) return count < 0;
  try {
    fds_[number].Write({buffer.data(), static_cast<std::size_t>(count)});
    return true;
  } catch (const BrokenPipe&) {
    return false;
  }
}

}  // namespace shunt::runtime::sandbox
