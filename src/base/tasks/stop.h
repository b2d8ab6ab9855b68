#pragma once

// What ends running code from outside. These are exceptions, not results, so that no command can
// mistake a limit for one bad file and go on to print a short answer. They do not derive from
// std::exception, so a handler for ordinary failures lets them pass.

namespace shunt {

struct Stop {};

// The budget has ended: a limit or a cancellation. Only the owner of the budget catches this, and
// it finds the reason in Budget::ending().
struct BudgetEnded : Stop {};

// A signal has killed the current task. Whoever made the task catches this.
struct Killed : Stop {
  explicit Killed(int number) : signal(number) {}
  int status() const { return 128 + signal; }
  int signal;
};

// A write went to a pipe that has no reader. It ends the nearest command or subshell.
struct BrokenPipe : Stop {
  static constexpr int kStatus = 141;
};

}  // namespace shunt
