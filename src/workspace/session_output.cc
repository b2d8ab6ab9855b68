#include "workspace/session_output.h"

#include <utility>

#include "policy/answer.h"

namespace shunt::workspace {

void SessionOutput::Begin(const Budget& line, const Callback& callback) {
  const std::lock_guard lock(mutex_);
  line_ = &line;
  line_bytes_ = 0;
  if (!callback) return;
  callback_ = &callback;
  for (const OutputStream which : {OutputStream::kStdout, OutputStream::kStderr}) {
    Deliver(which, std::exchange(collected_[static_cast<std::size_t>(which)], {}));
  }
}

void SessionOutput::End(std::string_view message, LineResult& result) {
  const std::lock_guard lock(mutex_);
  Deliver(OutputStream::kStderr, message);
  result.out = std::exchange(collected_[0], {});
  result.err = std::exchange(collected_[1], {});
  line_ = nullptr;
  callback_ = nullptr;
  closed_ = {};
  late_bytes_ = 0;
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
    closed_[side] = !policy::CallHost([&] { return (*callback_)(which, bytes); }).value_or(false);
  }
  return !closed_[side];
}

}  // namespace shunt::workspace
