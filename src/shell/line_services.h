#pragma once

// What a line gives the shell that runs it. The line owns all of it, and its jobs keep the line
// alive.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "toolkit/services.h"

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

// Admits what the shell does without starting a command. Thread-safe.
class ShellGate {
 public:
  // Asked before a builtin or a function runs; the launcher admits other commands. On a refusal
  // it has written the message to the process's stderr, and returns the status.
  virtual std::optional<int> AdmitBuiltin(const Process& process) = 0;

  // Asked before a script sets a variable or, with no value, unsets it. Returns the reason for a
  // refusal. The shell then treats the variable as read-only, and prints
  // "NAME: policy denied: REASON".
  virtual std::optional<std::string> AdmitVariable(std::string_view name,
                                                   std::optional<std::string_view> value) = 0;

  // Called as each job ends, however it does, in a task that may still work.
  virtual void EndJob() = 0;

 protected:
  ~ShellGate() = default;
};

// All that the shell knows of the world during one line. Whoever holds it keeps that line's
// services alive, as a job does. Immutable.
struct LineServices {
  Services commands;
  ShellGate& gate;
  // While these are false, the shell does not ask the gate.
  bool judges_commands;
  bool judges_variables;
  History& history;
  std::shared_ptr<ProcessTable> processes;  // The session's.
};

using LineServicesPtr = std::shared_ptr<const LineServices>;

}  // namespace shunt::shell
