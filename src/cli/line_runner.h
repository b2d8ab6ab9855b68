#pragma once

#include <termios.h>

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "cli/arguments.h"
#include "cli/signal_watcher.h"
#include "shunt/session.h"

namespace shunt::cli {

// Runs a session's lines on the program's stdout and stderr. A signal closes the session before it
// ends the program, so that nothing is left running on a runtime.
class LineRunner {
 public:
  // At a terminal, SIGINT only cancels the running line.
  LineRunner(Session session, const Arguments& arguments, bool at_terminal);

  // Returns the exit status.
  int Run(std::string_view line, RunOptions options = {});
  // Waits for the jobs, and passes on what they printed. Returns `status`, unless that fails.
  int FinishJobs(int status);

  // Whether stdout can take no more.
  bool output_failed() const { return write_error_ != 0; }
  const Session& session() const { return session_; }

 private:
  LineResult Execute(std::string_view line, RunOptions options);
  bool Write(OutputStream stream, std::string_view bytes);
  int Conclude(int status) const;
  bool Absorb(int signal);
  void CleanUp();

  const Session session_;
  const std::optional<std::string> runtime_;
  const bool json_;
  const bool dry_run_;
  const std::optional<termios> terminal_;  // Its settings at the start.
  int write_error_ = 0;
  std::mutex running_;  // Held while a line runs.
  std::mutex cancel_mutex_;
  CancelToken cancel_;     // Of the latest line.
  SignalWatcher watcher_;  // Last, as its thread uses the rest.
};

// False for blank lines and comments, which leave the last status as it is.
bool HasCommand(std::string_view line);

// The line as a policy should see it. After a backslash the newline means something, and stays.
std::string_view WithoutFinalNewline(std::string_view line);

}  // namespace shunt::cli
