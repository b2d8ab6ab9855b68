#include "workspace/session/session_output.h"

#include <utility>

#include "base/scope_exit.h"
#include "base/tasks/host_call.h"

namespace shunt::workspace {

void SessionOutput::Begin(const Budget& line, const RunOptions& options) {
  const std::lock_guard lock(mutex_);
  line_ = &line;
  line_bytes_ = 0;
  if (!options.on_output) return;
  callback_ = std::make_shared<const Callback>(options.on_output);
  may_hang_ = options.output_may_hang;
  for (const OutputStream which : {OutputStream::kStdout, OutputStream::kStderr}) {
    Deliver(which, std::exchange(collected_[static_cast<std::size_t>(which)], {}));
  }
}

void SessionOutput::End(std::string_view message, LineResult& result) {
  const std::lock_guard lock(mutex_);
  try {
    Deliver(OutputStream::kStderr, message);
  } catch (const Stop&) {
    collected_[1] += message;
  }
  result.out = std::exchange(collected_[0], {});
  result.err = std::exchange(collected_[1], {});
  line_ = nullptr;
  callback_ = nullptr;
  closed_ = {};
  late_bytes_ = 0;
}

std::array<std::string, 2> SessionOutput::Unread() {
  const std::lock_guard lock(mutex_);
  return collected_;
}

void SessionOutput::AddUnread(const std::array<std::string, 2>& bytes) {
  const std::lock_guard lock(mutex_);
  for (std::size_t side = 0; side < bytes.size(); ++side) collected_[side] += bytes[side];
}

void SessionOutput::Write(OutputStream which, std::string_view bytes) {
  const Task* task = Task::Current();
  const std::lock_guard lock(mutex_);
  const bool is_late = line_ == nullptr || (task != nullptr && !task->budget().BelongsTo(*line_));
  std::size_t& written = is_late ? late_bytes_ : line_bytes_;
  const std::string_view fitting = bytes.substr(0, limit_ - written);
  written += fitting.size();
  if (!Deliver(which, fitting)) throw BrokenPipe();
  if (fitting.size() < bytes.size()) ExceedLimit(Limit::kOutput);
}

bool SessionOutput::Deliver(OutputStream which, std::string_view bytes) {
  const auto side = static_cast<std::size_t>(which);
  if (callback_ == nullptr) {
    collected_[side] += bytes;
  } else if (!closed_[side] && !bytes.empty()) {
    closed_[side] = !CallBack(which, bytes);
  }
  return !closed_[side];
}

bool SessionOutput::CallBack(OutputStream which, std::string_view bytes) {
  if (may_hang_) {
    const auto is_busy = std::make_shared<std::atomic<bool>>(false);
    // A callback that was left behind gets no second call, and the result takes the rest.
    const ScopeExit give_up([&] {
      if (*is_busy) callback_ = nullptr;
    });
    return CallHost([callback = callback_, is_busy, which, copy = std::string(bytes)] {
             *is_busy = true;
             const ScopeExit leave([&] { *is_busy = false; });
             return (*callback)(which, copy);
           })
        .value_or(false);
  }
  // A change of thread for each write would cost more than most writes do.
  StartWaitingTasks();
  try {
    return (*callback_)(which, bytes);
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace shunt::workspace
