#include "server/mcp/open_calls.h"

#include <algorithm>

namespace shunt::server::mcp {
namespace {

// How long a file tool waits for an earlier line, and Close() for each call.
constexpr std::chrono::seconds kPatience{1};
constexpr std::chrono::milliseconds kTick{250};
constexpr std::size_t kMostOpen = 1024;
constexpr std::size_t kMostOpenBytes = std::size_t{128} << 20;
constexpr std::size_t kMostUnfetched = 16;
constexpr std::int64_t kFileToolTag = 1;

}  // namespace

OpenCalls::OpenCalls(Tools& tools)
    : tools_(tools), start_thread_([this] { StartCalls(); }), tick_thread_([this] { Tick(); }) {}

bool OpenCalls::Add(CallPtr call) {
  std::unique_lock lock(mutex_);
  // A client that sends faster than quick calls run is slowed down, not refused.
  const auto has_room = [&] {
    return open_.size() < kMostOpen && open_bytes_ + call->size() <= kMostOpenBytes;
  };
  if (!changed_.wait_for(lock, kTick, has_room) || closing_) return false;
  open_bytes_ += call->size();
  open_.push_back(std::move(call));
  ++unstarted_;
  changed_.notify_all();
  return true;
}

std::vector<CallPtr> OpenCalls::Calls() {
  const std::lock_guard lock(mutex_);
  std::vector<CallPtr> calls(open_.begin(), open_.end());
  calls.insert(calls.end(), unfetched_.begin(), unfetched_.end());
  return calls;
}

CallPtr OpenCalls::Current() {
  const std::lock_guard lock(mutex_);
  return FirstOpen(/*line=*/CallerTag() != kFileToolTag);
}

CallPtr OpenCalls::FirstOpen(bool line) const {
  const auto found = std::ranges::find(open_, line, &Call::is_line);
  return found == open_.end() ? nullptr : *found;
}

void OpenCalls::StartCalls() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return unstarted_ > 0 || (closing_ && open_.empty()); });
    if (unstarted_ == 0) return;
    const CallPtr call = open_[open_.size() - unstarted_--];
    if (!call->is_line())
      changed_.wait_until(lock, call->arrival() + kPatience, [&] { return open_.front() == call; });
    lock.unlock();
    const CallerTagScope tag(call->is_line() ? 0 : kFileToolTag);
    call->Start(tools_, [this, call](bool is_answered) { Finish(call, is_answered); });
    lock.lock();
  }
}

void OpenCalls::Finish(const CallPtr& call, bool is_answered) {
  const std::lock_guard lock(mutex_);
  std::erase(open_, call);
  open_bytes_ -= call->size();
  if (!is_answered) unfetched_.push_back(call);
  if (unfetched_.size() > kMostUnfetched) unfetched_.pop_front();
  changed_.notify_all();
}

void OpenCalls::Tick() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return closing_ || !open_.empty(); });
    if (changed_.wait_for(lock, kTick, [this] { return closing_; })) return;
    const std::deque<CallPtr> calls = open_;
    lock.unlock();
    for (const CallPtr& call : calls) {
      call->CancelIfClientIsGone();
      call->ReportProgress(/*is_first=*/call == calls.front());
      // A client need never retry, and the parked call must not hold up the others for that.
      if (calls.size() > 1) call->AbandonIfOverdue();
    }
    lock.lock();
  }
}

void OpenCalls::Close() {
  std::call_once(closed_, [this] {
    std::unique_lock lock(mutex_);
    closing_ = true;
    changed_.notify_all();
    lock.unlock();
    for (const CallPtr& call : Calls()) call->StopAsking();
    lock.lock();
    for (std::size_t left = open_.size(); left > 0; left = open_.size()) {
      if (!changed_.wait_for(lock, kPatience, [&] { return open_.size() < left; })) break;
    }
    lock.unlock();
    for (const CallPtr& call : Calls()) call->Interrupt();
    for (std::thread* thread : {&start_thread_, &tick_thread_}) thread->join();
  });
}

}  // namespace shunt::server::mcp
