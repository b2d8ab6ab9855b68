#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/tasks/budget.h"
#include "shell/copy_on_write.h"

namespace shunt::shell {

struct Shell;

// What `trap` takes beside the signals 1 to 64.
inline constexpr int kExitTrap = 0;
inline constexpr int kLastSignal = 64;
inline constexpr int kDebugTrap = 65;
inline constexpr int kErrTrap = 66;
inline constexpr int kReturnTrap = 67;

struct Traps {
  using Set = std::bitset<kReturnTrap + 1>;

  CopyOnWrite<std::map<int, std::string>> actions;
  // Those of `actions` that are in force. A subshell still lists the others, until it sets a trap.
  Set armed;
  Set running;
  Set fixed;  // Signals that were ignored when the shell started.
  MemoryCharge charge;
  bool lends_exit = false;      // Until its words are expanded, a stage has its parent's EXIT trap.
  bool has_signals = false;     // Some signal is armed.
  unsigned function_depth = 0;  // Where the running trap began.
  int ended_children = 0;       // Those in the foreground for which the CHLD trap has yet to run.
  int status_before_return = 0;
  int status_before = 0;  // $? when the running trap began.
};

// Sets the action, ignores the signal if it is empty, or restores the default if there is none.
void SetTrap(Shell& shell, int number, std::optional<std::string> action);
// Tells the current task which signals the shell traps and ignores.
void ApplyDispositions(const Shell& shell);
// For a new shell: what its task ignores stays ignored.
void InheritIgnoredSignals(Shell& shell);
// Leaves in force only what a subshell inherits.
void DisarmForSubshell(Shell& shell);

// Runs the trap if it is armed and not already running, and returns its status. $? is kept, unless
// the trap exits or returns.
int RunTrap(Shell& shell, int number);
// Runs the traps of the signals that have arrived.
void RunSignalTraps(Shell& shell);
// Runs and removes the EXIT trap, if there is one. The shell's status is then the one to exit with.
void RunExitTrap(Shell& shell);

}  // namespace shunt::shell
