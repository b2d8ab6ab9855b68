#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/tasks/wait.h"
#include "workspace/line/line.h"

namespace shunt::workspace {

// Runs a line on a thread of its own, so that its caller can be answered while it waits at an ask.
// A parked line keeps the session's turn, but gives way to any other that wants it. Thread-safe.
class SessionCore::Parking final : public policy::AskWaiter,
                                   public std::enable_shared_from_this<Parking> {
 public:
  Parking(SessionCore& session, std::string_view text, RunOptions options, Turn turn);

  void Start();
  // False unless this very line is parked.
  bool Resume(std::string_view text, const RunOptions& options);
  // After either of those. It returns when the line ends or parks.
  LineResult AwaitReply();

  // The session as it was before the line, while that is parked. Otherwise null.
  SessionImagePtr ImageIfParked();
  // Returns once the line has let go of the session.
  void Join();

  // For the line's tasks.
  bool Wait(std::string_view command, const Refusal& pending) override;
  // One of these ends the line's parking. A job may have parked it while the shell went on.
  void CloseOnceResumed();
  // Whether the line was parked, so that nobody waits for its result.
  bool Close();

 private:
  struct Question {
    std::string command;
    Refusal pending;
  };

  void Work();

  SessionCore& session_;
  const std::string text_;
  const RunOptions options_;
  const std::shared_ptr<Budget> budget_;
  std::optional<Turn> turn_;
  const SessionImagePtr before_;
  std::optional<Line> line_;

  std::mutex mutex_;
  std::condition_variable for_caller_;
  Condition for_line_;
  std::optional<Question> question_;
  std::optional<LineResult> result_;
  std::uint64_t round_ = 0;
  Clock::duration time_left_{};
  bool is_parked_ = false;
  bool is_closed_ = false;
};

}  // namespace shunt::workspace
