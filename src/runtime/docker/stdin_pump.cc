#include "runtime/docker/stdin_pump.h"

#include <csignal>

#include "base/scope_exit.h"

namespace shunt::runtime::docker {
namespace {

// More than the sockets and pipes between here and the command can hold.
constexpr std::size_t kMostInFlight = 8 << 20;

}  // namespace

StdinPump::StdinPump(StreamPtr source, Socket& socket)
    : source_(std::move(source)), socket_(socket) {
  task_ = &group_.Add([this] {
    const ScopeExit finish([this] { socket_.FinishSending(); });
    try {
      if (source_ != nullptr) Pump();
    } catch (const Killed&) {
      // The command has ended.
    }
  });
}

void StdinPump::Pump() {
  while (true) {
    CheckBudgetNow();
    Chunk chunk = source_->Read(Stream::kAnySize, Stream::kNoDelimiter);
    if (chunk.bytes.empty()) return;
    const ScopeExit keep_rest([&] {
      if (!chunk.bytes.empty()) source_->Unread(std::move(chunk));
    });
    while (!chunk.bytes.empty()) {
      const std::size_t sent = socket_.SendSome(chunk.bytes);
      if (sent == 0) return;
      Remember(chunk.bytes.substr(0, sent));
      chunk.bytes.remove_prefix(sent);
    }
  }
}

// Copies, since a few bytes on loan can keep a whole buffer alive.
void StdinPump::Remember(std::string_view sent) {
  if (recent_.size() > 2 * kMostInFlight) recent_.erase(0, recent_.size() - kMostInFlight);
  recent_ += sent;
}

void StdinPump::Stop() {
  if (task_ == nullptr) return;
  std::exchange(task_, nullptr)->Signal(SIGKILL);
  group_.Join();
}

void StdinPump::GiveBack(std::size_t count) {
  count = std::min(count, recent_.size());
  if (count > 0) source_->Unread(Chunk::Own(recent_.substr(recent_.size() - count)));
}

}  // namespace shunt::runtime::docker
