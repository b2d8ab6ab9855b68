#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "base/io/stream.h"
#include "base/tasks/budget.h"
#include "base/tasks/wait.h"
#include "shunt/session.h"

namespace shunt::workspace {

// How long a callback may hold up a line that is over. The result gets what it does not take.
inline constexpr std::chrono::milliseconds kConcludingTime{250};

// A session's stdout and stderr. They last from line to line, since jobs and copied descriptors do:
// what is written goes to the line that is running, or else waits for the next. Thread-safe.
class SessionOutput {
 public:
  using Callback = std::function<bool(OutputStream, std::string_view)>;

  explicit SessionOutput(std::size_t limit) : limit_(limit) {}

  Stream& stream(OutputStream which) { return ends_[static_cast<std::size_t>(which)]; }

  // From here on, output is that of `line`, which must last until End().
  void Begin(const Budget& line, const RunOptions& options);
  // Adds shunt's own `message` to stderr, beyond any limit, and hands over what was collected. Only
  // a time limit may stop the current task.
  void End(std::string_view message, LineResult& result);

  // What waits for the next line. No line may be running.
  std::array<std::string, 2> Unread();
  void AddUnread(const std::array<std::string, 2>& bytes);

 private:
  class Side final : public Stream {
   public:
    Side(SessionOutput& output, OutputStream which) : output_(output), which_(which) {}
    void Write(std::string_view bytes) override { output_.Write(which_, bytes); }

   private:
    SessionOutput& output_;
    OutputStream which_;
  };

  void Write(OutputStream which, std::string_view bytes);
  // False if the reader has left.
  bool Deliver(OutputStream which, std::string_view bytes);
  bool CallBack(OutputStream which, std::string_view bytes);

  const std::size_t limit_;
  std::array<Side, 2> ends_{Side(*this, OutputStream::kStdout), Side(*this, OutputStream::kStderr)};

  TaskMutex mutex_;
  const Budget* line_ = nullptr;
  std::shared_ptr<const Callback> callback_;
  bool may_hang_ = false;
  std::array<std::string, 2> collected_;
  std::array<bool, 2> closed_{};
  // Counted apart, so that an old job cannot make a later line pass the limit.
  std::size_t line_bytes_ = 0;
  std::size_t late_bytes_ = 0;
};

}  // namespace shunt::workspace
