#include "runtime/remote/link.h"

#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>

#include "base/processes/unreachable.h"
#include "base/scope_exit.h"
#include "base/tasks/budget.h"
#include "base/tasks/cleanup.h"

namespace shunt::runtime::remote {
namespace {

// A link that spoke this recently is not asked whether it lives.
constexpr std::chrono::milliseconds kFresh{10};
constexpr std::chrono::seconds kLongestSilence{15};
constexpr std::chrono::seconds kLongestKill{2};

}  // namespace

void FailOnBadMessage() { throw Unreachable{"the helper broke the protocol"}; }

Link::Link(std::unique_ptr<Transport> transport)
    : transport_(std::move(transport)), doorbell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!doorbell_) throw Unreachable{"this process has no descriptor left"};
}

bool Link::IsAlive() {
  Lock lock(mutex_);
  if (lost_ || Clock::now() - last_heard_ < kFresh) return !lost_;
  // Other frames prove nothing: they may have waited here since before the link broke.
  const std::uint64_t ping = ++pings_;
  Queue(Kind::kPing, 0);
  if (!Await(lock, [&] { return pings_answered_ >= ping; }, After(kLongestSilence))) lost_ = true;
  changed_.NotifyAll();
  return !lost_;
}

bool Link::Await(Lock& lock, const std::function<bool()>& ready, Deadline until) {
  while (!ready()) {
    if (lost_ || Clock::now() >= until) return false;
    if (pumping_) {
      changed_.Wait(lock, [&] { return !pumping_ || lost_ || ready(); }, until);
    } else {
      Pump(lock, until);
    }
  }
  return true;
}

void Link::Pump(Lock& lock, Deadline until) {
  pumping_ = true;
  const ScopeExit hand_over([&] {
    if (!lock.owns_lock()) lock.lock();
    pumping_ = false;
    changed_.NotifyAll();
  });
  std::array fds{
      pollfd{transport_->fd(), static_cast<short>(POLLIN | (outbound_.empty() ? 0 : POLLOUT))},
      pollfd{doorbell_.get(), POLLIN}};
  lock.unlock();

  std::optional<std::string_view> bytes = "";
  if (!transport_->HasBuffered()) WaitForFds(fds, until);
  if (eventfd_t rings = 0; fds[1].revents != 0) eventfd_read(doorbell_.get(), &rings);
  try {
    if (transport_->HasBuffered() || (fds[0].revents & ~POLLOUT) != 0)
      bytes = transport_->Receive();
  } catch (const Unreachable&) {
    bytes.reset();
  }

  lock.lock();
  if (!bytes) lost_ = true;
  if (bytes && !bytes->empty()) Dispatch(*bytes);
  Flush();
}

void Link::Dispatch(std::string_view bytes) {
  last_heard_ = Clock::now();
  std::string_view rest = received_.append(bytes);
  while (const std::optional<Header> header = PeekHeader(rest)) {
    if (header->size > kLargestPayload) lost_ = true;
    if (lost_ || rest.size() < sizeof(Header) + header->size) break;
    Deliver(*header, rest.substr(sizeof(Header), header->size));
    rest.remove_prefix(sizeof(Header) + header->size);
  }
  received_.erase(0, received_.size() - rest.size());
}

void Link::Deliver(const Header& header, std::string_view payload) {
  if (header.kind == Kind::kPing) ++pings_answered_;
  const auto found = channels_.find(header.channel);
  if (found == channels_.end()) return;
  ChannelState& channel = found->second;
  if (header.kind == Kind::kBytes) channel.inbound += payload;
  if (header.kind == Kind::kCredit) channel.credit += kCreditStep;
  if (header.kind == Kind::kClose) channel.closed = true;
  // The far end is not trusted with our memory.
  if (channel.inbound.size() > kWindow || channel.credit > kWindow ||
      outbound_.size() > kWindow * (channels_.size() + 16))
    lost_ = true;
}

void Link::Queue(Kind kind, std::uint32_t channel, std::string_view payload) {
  if (lost_) return;
  Append(outbound_, kind, channel, payload);
  Flush();
  if (pumping_ && !outbound_.empty()) eventfd_write(doorbell_.get(), 1);
}

void Link::Flush() {
  if (outbound_.empty()) return;
  const ssize_t sent =
      send(transport_->fd(), outbound_.data(), outbound_.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  if (sent >= 0) {
    outbound_.erase(0, sent);
  } else if (errno != EAGAIN && errno != EINTR) {
    outbound_.clear();  // What has already arrived is still to be read, and then the end.
  }
}

std::string Link::ExplainLoss() {
  const std::lock_guard one_at_a_time(explaining_);
  {
    // Ends a Pump() that still waits, so that the transport is ours alone.
    Lock lock(mutex_);
    shutdown(transport_->fd(), SHUT_RDWR);
    changed_.Wait(lock, [&] { return !pumping_; });
  }
  if (!cause_) cause_ = transport_->ExplainEnd();
  return "the connection broke, and the command may have run in part" +
         (cause_->empty() ? "" : ": " + *cause_);
}

Channel::Channel(std::shared_ptr<Link> link) : link_(std::move(link)) {
  const std::lock_guard lock(link_->mutex_);
  id_ = ++link_->last_id_;
  state_ = &link_->channels_[id_];
  Append(link_->outbound_, Kind::kOpen, id_, {});  // It leaves with the first message.
}

Channel::~Channel() {
  if (!abandoned_) {
    RunCleanup([this] {
      Link::Lock lock(link_->mutex_);
      link_->Queue(Kind::kClose, id_);
      link_->Await(lock, [this] { return state_->closed; }, After(kLongestKill));
    });
  }
  const std::lock_guard lock(link_->mutex_);
  link_->channels_.erase(id_);
}

bool Channel::Send(Kind kind, std::string_view payload) {
  std::string message;
  Append(message, kind, 0, payload);
  Link::Lock lock(link_->mutex_);
  for (std::string_view rest = message; !rest.empty();) {
    const std::string_view part = rest.substr(0, kLargestPayload);
    link_->Await(lock, [&] { return state_->closed || state_->credit >= part.size(); });
    if (state_->closed || link_->lost_) return false;
    state_->credit -= part.size();
    link_->Queue(Kind::kBytes, id_, part);
    rest.remove_prefix(part.size());
  }
  return true;
}

void Channel::ReadExactly(std::string& bytes, std::size_t size) {
  while (bytes.size() < size) {
    if (position_ == buffer_.size()) {
      Link::Lock lock(link_->mutex_);
      if (!link_->Await(lock, [this] { return !state_->inbound.empty() || state_->closed; })) {
        lock.unlock();
        throw Unreachable{link_->ExplainLoss()};
      }
      if (state_->inbound.empty()) throw Unreachable{"the helper's process was killed"};
      buffer_.clear();
      buffer_.swap(state_->inbound);
      position_ = 0;
      for (taken_ += buffer_.size(); taken_ >= kCreditStep; taken_ -= kCreditStep) {
        link_->Queue(Kind::kCredit, id_);
      }
    }
    const std::string_view part = std::string_view(buffer_).substr(position_, size - bytes.size());
    bytes += part;
    position_ += part.size();
  }
}

Message Channel::Receive() {
  CheckBudget();
  std::string head;
  ReadExactly(head, sizeof(Header));
  const Header header = *PeekHeader(head);
  if (header.size > kLargestMessage) FailOnBadMessage();
  Message message{header.kind};
  ReadExactly(message.payload, header.size);
  return message;
}

}  // namespace shunt::runtime::remote
