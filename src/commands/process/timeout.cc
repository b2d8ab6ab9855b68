#include <csignal>

#include "base/tasks/signals.h"
#include "base/tasks/task.h"
#include "commands/process/wrapper.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr int kTimedOut = 124;

struct Args {
  int signal = SIGTERM;
  Seconds kill_after{0};
  bool preserves_status = false;
  bool verbose = false;
  std::vector<std::string> words;  // The duration, then the command.
};

Seconds ParseDuration(std::string_view text) {
  const std::optional<Seconds> duration = ParseInterval(text);
  if (!duration) DieWithUsage("invalid time interval {}", QuoteValue(text));
  return *duration;
}

Expected<int> RunIn(Task& task, Context& ctx, const Process& child) {
  const TaskScope scope(task);
  try {
    return ctx.Run(child);
  } catch (const Killed& killed) {
    return killed.status();
  }
}

int Run(Context& ctx, const Args& args) {
  if (args.words.size() < 2) throw CommandError{.suggest_help = true};
  const Seconds duration = ParseDuration(args.words.front());
  const Process child = ctx.Child({args.words.begin() + 1, args.words.end()});

  // A task has one alarm, and passes on the signal that kills it.
  Task killer(Task::Current());
  Task signaller(&killer);
  for (Task* task : {Task::Current(), &killer, &signaller}) task->StandInForChild();
  const Deadline alarm = duration > Seconds(0) ? After(duration) : kNever;
  if (alarm != kNever) {
    if (args.signal != 0) signaller.SetDisposition(args.signal, Task::Disposition::kDefault);
    signaller.SetAlarm(alarm, args.signal);
    if (args.kill_after > Seconds(0)) killer.SetAlarm(After(duration + args.kill_after), SIGKILL);
  }
  const Expected<int> status = RunIn(signaller, ctx, child);
  // Not alarm_rang(): the command may end because the alarm has ended a job that it waits for.
  const bool timed_out = Clock::now() >= alarm;
  if (!timed_out) signaller.CancelAlarm();
  killer.CancelAlarm();
  CheckBudgetNow();
  const std::string command = QuoteValue(child.argv.front());
  if (!status) {
    ctx.Warn("failed to run command {}: {}", command, DescribeLaunchFailure(status.error()));
    return LaunchFailureStatus(status.error());
  }
  if (!timed_out) return *status;
  if (args.verbose) {
    ctx.Warn("sending signal {} to command {}", SignalName(args.signal), command);
    if (killer.alarm_rang()) ctx.Warn("sending signal KILL to command {}", command);
  }
  return args.preserves_status || *status == 128 + SIGKILL ? *status : kTimedOut;
}

void Inspect(const Args& args, Usage& usage) {
  if (args.words.size() > 1) usage.commands.emplace_back(args.words.begin() + 1, args.words.end());
}

}  // namespace

Command Timeout() {
  return Spec<Args>("timeout", "[OPTION]... DURATION COMMAND [ARG]...",
                    "Run COMMAND, and signal it if it still runs after DURATION.")
      .Value(
          's', "signal", "SIGNAL",
          [](Args& args, std::string_view text) { args.signal = ParseSignalOrDie(text); },
          "send SIGNAL in place of TERM")
      .Value(
          'k', "kill-after", "DURATION",
          [](Args& args, std::string_view text) { args.kill_after = ParseDuration(text); },
          "send KILL this long after the first signal")
      .Flag('p', "preserve-status", &Args::preserves_status,
            "exit with COMMAND's status even after a timeout")
      .Implied('f', "foreground", "has no effect: there is no terminal")
      .Flag('v', "verbose", &Args::verbose, "report each signal on stderr")
      .Operands(&Args::words, Role::kText)
      .ParsedAs(Command::Parsing::kOptionsFirst)
      .FailsWith(kWrapperFailure)
      .Inspect(Inspect)
      .Details(
          "DURATION is a number that may end in s, m, h or d; 0 means no limit. The status after "
          "a\n"
          "timeout is 124, or 137 if COMMAND got KILL.")
      .Runs(Run);
}

}  // namespace shunt::commands
