#include "runtime/sandbox/streams.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "base/io/memory_stream.h"
#include "base/processes/unreachable.h"
#include "base/scope_exit.h"
#include "base/tasks/budget.h"
#include "base/tasks/cleanup.h"
#include "base/tasks/wait.h"
#include "runtime/sandbox/protocol.h"
#include "vfs/lendable.h"

namespace shunt::runtime::sandbox {
namespace {

constexpr std::size_t kPipeSize = 64 << 10;
constexpr std::size_t kMostPipes = 64;

bool IsNamed(int number, const std::vector<std::string>& words) {
  const std::string path = fmt::format("/dev/fd/{}", number);
  return std::ranges::any_of(words, [&](const std::string& word) { return word.ends_with(path); });
}

bool IsWritable(Stream& stream) {
  try {
    stream.Write({});
  } catch (const StreamError&) {
    return false;
  } catch (const BrokenPipe&) {
    // The program will find that out.
  }
  return true;
}

// Programs such as rg read their input if it is a pipe, however empty.
bool IsLikeNullDevice(Stream& stream) {
  if (TextSourceSize(stream) == 0) return true;
  if (stream.Info().type != FileType::kCharDevice || !stream.WaitReadable(Clock::now()))
    return false;
  try {
    Chunk first = stream.Read(1, Stream::kNoDelimiter);
    if (first.bytes.empty()) return true;
    stream.Unread(std::move(first));
  } catch (const StreamError&) {
    // Feeding it will report that.
  }
  return false;
}

// False at the end, or when the reader has gone: the program then gets its own SIGPIPE.
bool Carry(int pipe, Stream& stream, std::span<char> buffer) {
  const ssize_t count = read(pipe, buffer.data(), buffer.size());
  if (count <= 0) return count < 0;
  try {
    stream.Write({buffer.data(), static_cast<std::size_t>(count)});
    return true;
  } catch (const BrokenPipe&) {
    return false;
  }
}

}  // namespace

Streams::Streams(const Process& process) : Streams() {
  const Descriptors& fds = process.fds;
  if (fds.Get(0) == nullptr || IsLikeNullDevice(fds[0])) {
    no_input_ = UniqueFd(open("/dev/null", O_RDONLY | O_CLOEXEC));
  } else {
    Add(0, fds[0], /*is_input=*/true);
  }
  for (const int number : {1, 2}) Add(number, fds[number], /*is_input=*/false);
  for (const int number : fds.OpenNumbers()) {
    if (number > 2 && IsNamed(number, process.argv))
      Add(number, fds[number], !IsWritable(fds[number]));
  }
}

Streams::~Streams() {
  while (!files_.empty()) RunCleanup([this] { ReleaseFiles(); });
}

void Streams::ChargeFiles() {
  for (const File& file : files_) dynamic_cast<Lendable&>(*file.stream).ChargeLoan();
}

void Streams::ReleaseFiles() {
  while (!files_.empty()) {
    FileStream& stream = *files_.back().stream;
    files_.pop_back();
    stream.EndSharing();
  }
}

void Streams::Add(int number, Stream& stream, bool is_input) {
  if (number >= kStreamNumbers || inputs_.size() + outputs_.size() >= kMostPipes) {
    throw Unreachable{fmt::format("cannot pass on /dev/fd/{}: it takes {} descriptors, below {}",
                                  number, kMostPipes, kStreamNumbers)};
  }
  if (auto* const file = dynamic_cast<FileStream*>(&stream);
      file != nullptr && stream.Info().is_regular()) {
    if (const Expected<int> fd = file->Share()) return files_.push_back({number, file, *fd});
  }
  std::vector<Pipe>& pipes = is_input ? inputs_ : outputs_;
  if (const auto same = std::ranges::find(pipes, &stream, &Pipe::stream); same != pipes.end()) {
    same->numbers.push_back(number);
    return;
  }
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw Unreachable{"cannot make a pipe: " + ErrorText(errno)};
  }
  if (is_input) std::swap(ends[0], ends[1]);
  pipes.push_back({{number}, &stream, UniqueFd(ends[0]), UniqueFd(ends[1])});
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  // The program may be another user, and may open it again through /dev/fd.
  fchmod(ends[1], DEFFILEMODE);
}

void Streams::HandOver(const std::function<void(int number, int fd)>& attach) {
  if (no_input_) attach(0, no_input_.get());
  for (const File& file : files_) attach(file.number, file.fd);
  for (const std::vector<Pipe>* pipes : {&inputs_, &outputs_}) {
    for (const Pipe& pipe : *pipes) {
      for (const int number : pipe.numbers) attach(number, pipe.far.get());
    }
  }
  for (Pipe& pipe : outputs_) pipe.far = {};
}

// The far end stays open here too, so a write never raises SIGPIPE.
void Streams::FeedInput(std::size_t index) {
  const UniqueFd pipe = std::move(inputs_[index].near);
  Stream& source = *inputs_[index].stream;
  while (pipe) {
    CheckBudgetNow();
    Chunk chunk = source.Read(Stream::kAnySize, Stream::kNoDelimiter);
    if (chunk.bytes.empty()) return;
    const ScopeExit keep_rest([&] {
      if (!chunk.bytes.empty()) source.Unread(std::move(chunk));
    });
    while (!chunk.bytes.empty()) {
      const ssize_t count = write(pipe.get(), chunk.bytes.data(), chunk.bytes.size());
      if (count > 0) chunk.bytes.remove_prefix(count);
      if (!chunk.bytes.empty()) WaitForFd(pipe.get(), POLLOUT);
    }
  }
}

void Streams::GiveBackInput() {
  for (const Pipe& pipe : inputs_) {
    int size = 0;
    if (ioctl(pipe.far.get(), FIONREAD, &size) != 0 || size <= 0) continue;
    std::string rest(size, '\0');
    if (read(pipe.far.get(), rest.data(), rest.size()) != size) continue;
    pipe.stream->Unread(Chunk::Own(std::move(rest)));
  }
}

void Streams::CarryOutput() {
  // Held here, so that after a failed write the program does not wait for us.
  std::vector<Pipe> pipes = std::move(outputs_);
  std::string buffer(kPipeSize, '\0');
  std::vector<pollfd> events;
  while (!pipes.empty()) {
    events.clear();
    for (const Pipe& pipe : pipes) events.push_back({pipe.near.get(), POLLIN});
    WaitForFds(events);
    for (std::size_t i = 0; i < pipes.size(); ++i) {
      if (events[i].revents != 0 && !Carry(events[i].fd, *pipes[i].stream, buffer))
        pipes[i].near = {};
    }
    std::erase_if(pipes, [](const Pipe& pipe) { return !pipe.near; });
  }
}

}  // namespace shunt::runtime::sandbox
