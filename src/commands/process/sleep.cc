#include "base/tasks/wait.h"
#include "commands/process/wrapper.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

struct Args {
  std::vector<std::string> intervals;
};

int Run(Context& ctx, const Args& args) {
  if (args.intervals.empty()) DieWithUsage("missing operand");
  std::chrono::duration<double> total{0};
  bool valid = true;
  for (const std::string& text : args.intervals) {
    if (const auto interval = ParseInterval(text)) {
      total += *interval;
    } else {
      ctx.Warn("invalid time interval {}", QuoteValue(text));
      valid = false;
    }
  }
  if (!valid) throw CommandError{.suggest_help = true};
  if (total > total.zero()) SleepUntil(After(total));
  return 0;
}

}  // namespace

Command Sleep() {
  return Spec<Args>("sleep", "NUMBER[smhd]...",
                    "Wait for the sum of the intervals, by default in seconds.")
      .Operands(&Args::intervals, Role::kText)
      .Runs(Run);
}

}  // namespace shunt::commands
