#include "runtime/sandbox/broker/growth.h"

#include <algorithm>
#include <utility>

#include "base/processes/proc_file.h"
#include "base/tasks/task.h"

namespace shunt::runtime::sandbox {
namespace {

// Even on a busy machine.
Clock::duration TimeToFill(std::size_t bytes) {
  return std::chrono::milliseconds(100 + 10 * std::min<std::size_t>(bytes >> 20, 200));
}

}  // namespace

Growth::Growth() : quota_(Task::Current()->budget().quota()) {}

bool Growth::Grant(pid_t thread, std::size_t bytes) {
  bytes = std::min(bytes, quota_->limits.memory);
  claims_.erase(thread);
  Recount();
  const std::size_t claimed = quota_->claimed;
  const bool fits = quota_->HasRoomFor(claimed + bytes);
  // With nothing else on its way, even a request that does not fit gets its chance.
  if (unmeasured_ > quota_->limits.memory / 8 || (!fits && claimed > 0)) {
    is_held_back_ = true;
    return false;
  }
  unmeasured_ += bytes;
  claims_[thread] = {bytes, Clock::now() + TimeToFill(bytes)};
  Recount();
  return true;
}

bool Growth::StartMeasuring(bool is_tick) {
  if (being_measured_ || unmeasured_ == 0 || !(is_tick || is_held_back_)) return false;
  is_held_back_ = false;
  being_measured_ = unmeasured_;
  return true;
}

void Growth::NoteMeasured() {
  unmeasured_ -= std::exchange(being_measured_, {}).value_or(0);
  Recount();
}

void Growth::Tend() {
  std::erase_if(claims_, [](const auto& entry) {
    return Clock::now() > entry.second.until || !ProcFile::StatusOf(entry.first).is_running();
  });
  Recount();
}

void Growth::Recount() {
  std::size_t filling = 0;
  for (const auto& [thread, claim] : claims_) filling += claim.bytes;
  Publish(std::max(filling, unmeasured_));
}

void Growth::Publish(std::size_t bytes) {
  quota_->claimed += bytes - std::exchange(published_, bytes);  // Wraps to shrink.
}

}  // namespace shunt::runtime::sandbox
