#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "command/process.h"

namespace shunt::shell {

class ProcessTable;

// The lines that a session was given, which /.bash_history and `history` show. Thread-safe.
class History {
 public:
  virtual std::vector<std::string> Lines() = 0;
  virtual void Replace(std::vector<std::string> lines) = 0;

 protected:
  ~History() = default;
};

// All that the shell knows of the world. There is one for each line, since it holds the line's
// placement; a job keeps its line's alive. A Context's launcher is always a Dispatcher.
// Thread-safe.
class Dispatcher : public Launcher, public std::enable_shared_from_this<Dispatcher> {
 public:
  // While these are false, the shell skips the calls below.
  bool judges_commands() const { return judges_commands_; }
  bool judges_variables() const { return judges_variables_; }

  // Asked before a builtin or a function runs; Run() asks for other commands itself. On a refusal
  // it has written the message to the process's stderr, and returns the status.
  virtual std::optional<int> AdmitBuiltin(const Process& process) = 0;

  // Asked before a script sets a variable or, with no value, unsets it. Returns the reason for a
  // refusal. The shell then treats the variable as read-only, and prints
  // "NAME: policy denied: REASON".
  virtual std::optional<std::string> AdmitVariable(std::string_view name,
                                                   std::optional<std::string_view> value) = 0;

  virtual History& history() = 0;
  // Called as each job ends, however it does, in a task that may still work.
  virtual void EndJob() = 0;

  // The session's shell sets this before the line runs, for itself and every `bash` below it.
  std::shared_ptr<ProcessTable> processes;

 protected:
  bool judges_commands_ = false;
  bool judges_variables_ = false;
};

}  // namespace shunt::shell
