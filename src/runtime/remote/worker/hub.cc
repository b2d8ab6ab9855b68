#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <map>

#include "base/io/unique_fd.h"
#include "runtime/remote/worker/helper.h"

namespace shunt::runtime::remote {
namespace {

struct Channel {
  UniqueFd socket;
  std::string inbound;           // Not yet taken by its process.
  std::size_t taken = 0;         // Since the last credit that we gave.
  std::size_t credit = kWindow;  // For what we send.
  bool closing = false;          // Its output is dropped.
};

bool IsTransient() { return errno == EAGAIN || errno == EINTR; }

// It never blocks on one peer, and the windows bound all that it holds.
class Hub {
 public:
  void Serve() {
    while (Step()) {
    }
    // Each process kills its command when its socket closes.
    channels_.clear();
    wait(nullptr);
  }

 private:
  bool Step() {
    std::vector<pollfd> fds{{STDIN_FILENO, POLLIN},
                            {outbound_.empty() ? -1 : STDOUT_FILENO, POLLOUT}};
    for (const auto& [id, channel] : channels_) {
      const bool reads = channel.credit > 0 || channel.closing;
      const auto events =
          static_cast<short>((reads ? POLLIN : 0) | (channel.inbound.empty() ? 0 : POLLOUT));
      fds.push_back({events == 0 ? -1 : channel.socket.get(), events});
    }
    if (poll(fds.data(), fds.size(), -1) < 0) return errno == EINTR;

    auto ready = fds.begin() + 2;
    for (auto next = channels_.begin(); next != channels_.end(); ++ready) {
      auto& [id, channel] = *next;
      const bool lives = ready->revents == 0 || Exchange(id, channel);
      next = lives ? std::next(next) : channels_.erase(next);
    }
    return (fds[0].revents == 0 || ReadLink()) && WriteLink();
  }

  // False once the channel's process has ended.
  bool Exchange(std::uint32_t id, Channel& channel) {
    Feed(id, channel);
    const std::size_t most =
        channel.closing ? buffer_.size() : std::min(channel.credit, buffer_.size());
    if (most == 0) return true;
    const ssize_t count = recv(channel.socket.get(), buffer_.data(), most, MSG_DONTWAIT);
    if (count < 0 && IsTransient()) return true;
    if (count <= 0) {
      Append(outbound_, Kind::kClose, id, {});
      return false;
    }
    if (channel.closing) return true;
    channel.credit -= count;
    Append(outbound_, Kind::kBytes, id, {buffer_.data(), static_cast<std::size_t>(count)});
    return true;
  }

  void Feed(std::uint32_t id, Channel& channel) {
    if (channel.inbound.empty()) return;
    const ssize_t count =
        send(channel.socket.get(), channel.inbound.data(), channel.inbound.size(), MSG_DONTWAIT);
    if (count < 0) {
      if (!IsTransient()) channel.inbound.clear();
      return;
    }
    channel.inbound.erase(0, count);
    for (channel.taken += count; channel.taken >= kCreditStep; channel.taken -= kCreditStep) {
      Append(outbound_, Kind::kCredit, id, {});
    }
  }

  bool ReadLink() {
    const ssize_t count = read(STDIN_FILENO, buffer_.data(), buffer_.size());
    if (count <= 0) return count < 0 && IsTransient();
    std::string_view rest = received_.append(buffer_.data(), count);
    while (const std::optional<Header> header = PeekHeader(rest)) {
      if (rest.size() < sizeof(Header) + header->size) break;
      Handle(*header, rest.substr(sizeof(Header), header->size));
      rest.remove_prefix(sizeof(Header) + header->size);
    }
    received_.erase(0, received_.size() - rest.size());
    return true;
  }

  bool WriteLink() {
    if (outbound_.empty()) return true;
    const ssize_t count = write(STDOUT_FILENO, outbound_.data(), outbound_.size());
    if (count < 0) return IsTransient();
    outbound_.erase(0, count);
    return true;
  }

  void Handle(const Header& header, std::string_view payload) {
    if (header.kind == Kind::kPing) return Append(outbound_, Kind::kPing, 0, {});
    if (header.kind == Kind::kOpen) return Open(header.channel);
    const auto found = channels_.find(header.channel);
    if (found == channels_.end()) return;
    Channel& channel = found->second;
    if (header.kind == Kind::kCredit) {
      channel.credit += kCreditStep;
    } else if (header.kind == Kind::kClose) {
      channel.closing = true;
      channel.inbound.clear();
      shutdown(channel.socket.get(), SHUT_WR);
    } else {
      channel.inbound += payload;
      Feed(header.channel, channel);
    }
  }

  void Open(std::uint32_t id) {
    std::array<int, 2> ends{-1, -1};
    const bool paired = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
    UniqueFd ours(ends[0]);
    const UniqueFd theirs(ends[1]);
    const pid_t child = paired ? fork() : -1;
    if (child < 0) {
      std::string refusal;
      Append(refusal, Kind::kNoProgram, 0, Pack({std::to_string(errno)}));
      Append(outbound_, Kind::kBytes, id, refusal);
      return Append(outbound_, Kind::kClose, id, {});
    }
    if (child > 0) {
      channels_[id].socket = std::move(ours);
      return;
    }
    channels_.clear();
    for (const int fd : {kChannelFd, STDOUT_FILENO, STDERR_FILENO}) dup2(ends[1], fd);
    for (const int fd : ends) close(fd);
    ServeChannel();
    _exit(0);
  }

  static void ServeChannel() {
    std::signal(SIGCHLD, SIG_DFL);
    // A signal to the helper's process group must not end this process before its command.
    setsid();
    const std::optional<Message> first = Receive();
    if (first && first->kind == Kind::kRun) ServeCommand(Unpack(first->payload));
    if (first && first->kind == Kind::kSync) ServeSync(Unpack(first->payload));
  }

  std::map<std::uint32_t, Channel> channels_;
  std::string received_;
  std::string outbound_;
  std::array<char, kLargestPayload> buffer_;
};

}  // namespace

void ServeLink() {
  std::signal(SIGCHLD, SIG_IGN);
  fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
  Hub hub;
  hub.Serve();
}

}  // namespace shunt::runtime::remote
