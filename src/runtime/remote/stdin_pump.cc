#include "runtime/remote/stdin_pump.h"

#include <csignal>

#include "base/scope_exit.h"

namespace shunt::runtime::remote {
namespace {

// More than the sockets and pipes between here and the command can hold.
constexpr std::size_t kMostInFlight = 8 << 20;

}  // namespace

StdinPump::StdinPump(StreamPtr source, Sink sink)
    : source_(std::move(source)), sink_(std::move(sink)) {
  task_ = &group_.Add([this] {
    std::exception_ptr failure;
    try {
      try {
        if (source_ != nullptr) Pump();
      } catch (const StreamError&) {
        failure = std::current_exception();
      }
      sink_.finish();
    } catch (const Killed&) {
      // The command has ended.
    }
    if (failure) std::rethrow_exception(failure);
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
      const std::size_t sent = sink_.send_some(chunk.bytes);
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
  sent_ += sent.size();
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

}  // namespace shunt::runtime::remote
