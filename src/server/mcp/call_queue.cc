#include "server/mcp/call_queue.h"

#include <algorithm>

namespace shunt::server::mcp {
namespace {

// How long a file tool waits for an earlier line, and Close() for each call.
constexpr std::chrono::seconds kPatience{1};
constexpr std::chrono::milliseconds kTick{250};
constexpr std::size_t kMostOpen = 1024;
constexpr std::size_t kMostOpenBytes = std::size_t{128} << 20;
constexpr std::size_t kMostUnfetched = 16;

}  // namespace

CallQueue::CallQueue(Tools& tools)
    : tools_(tools),
      line_thread_([this] { Work(true); }),
      file_thread_([this] { Work(false); }),
      tick_thread_([this] { Tick(); }) {}

bool CallQueue::Add(CallPtr call) {
  std::unique_lock lock(mutex_);
  // A client that sends faster than quick calls run is slowed down, not refused.
  const auto has_room = [&] {
    return open_.size() < kMostOpen && open_bytes_ + call->size() <= kMostOpenBytes;
  };
  if (!changed_.wait_for(lock, kTick, has_room) || closing_) return false;
  open_bytes_ += call->size();
  open_.push_back(std::move(call));
  changed_.notify_all();
  return true;
}

std::vector<CallPtr> CallQueue::Calls() {
  const std::lock_guard lock(mutex_);
  std::vector<CallPtr> calls(open_.begin(), open_.end());
  calls.insert(calls.end(), unfetched_.begin(), unfetched_.end());
  return calls;
}

CallPtr CallQueue::Current() {
  const std::lock_guard lock(mutex_);
  return Next(std::this_thread::get_id() != file_thread_id_);
}

CallPtr CallQueue::Next(bool line) const {
  const auto found = std::ranges::find(open_, line, &Call::is_line);
  return found == open_.end() ? nullptr : *found;
}

bool CallQueue::IsDue(const CallPtr& call) const {
  return call == open_.front() || (!call->is_line() && Clock::now() - call->arrival() >= kPatience);
}

void CallQueue::Work(bool on_lines) {
  std::unique_lock lock(mutex_);
  if (!on_lines) file_thread_id_ = std::this_thread::get_id();
  while (!closing_ || !open_.empty()) {
    const CallPtr call = Next(on_lines);
    if (call == nullptr || !IsDue(call)) {
      changed_.wait(lock);
      continue;
    }
    lock.unlock();
    const bool is_over = call->Run(tools_);
    lock.lock();
    std::erase(open_, call);
    open_bytes_ -= call->size();
    if (!is_over) unfetched_.push_back(call);
    if (unfetched_.size() > kMostUnfetched) unfetched_.pop_front();
    changed_.notify_all();
  }
}

void CallQueue::Tick() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return closing_ || !open_.empty(); });
    if (changed_.wait_for(lock, kTick, [this] { return closing_; })) return;
    changed_.notify_all();  // A file tool may have become due.
    const std::deque<CallPtr> calls = open_;
    lock.unlock();
    for (const CallPtr& call : calls) {
      call->CancelIfClientIsGone();
      call->ReportProgress();
      // A client need never retry, and the parked call must not hold up the others for that.
      if (calls.size() > 1) call->AbandonIfOverdue();
    }
    lock.lock();
  }
}

void CallQueue::Close() {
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
    for (std::thread* thread : {&line_thread_, &file_thread_, &tick_thread_}) thread->join();
  });
}

}  // namespace shunt::server::mcp
