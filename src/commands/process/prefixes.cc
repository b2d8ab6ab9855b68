// nohup, nice, stdbuf and setsid: each changes one thing, and then becomes its command.
#include <algorithm>
#include <csignal>

#include "base/tasks/task.h"
#include "base/text/text.h"
#include "commands/process/wrapper.h"
#include "toolkit/numbers.h"
#include "toolkit/process_list.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Text = std::string_view;

struct Args {
  std::optional<int> adjustment;
  std::vector<Environment::Variable> buffering;
  bool forks = false;
  bool waits = false;
  std::vector<std::string> words;
};

// `failure` words a command that cannot start.
int Become(Context& ctx, const Process& child, Text failure) {
  Task::Current()->StandInForChild();
  const Expected<int> status = ctx.Run(child);
  if (status) return *status;
  ctx.Warn("{}: {}", failure, DescribeLaunchFailure(status.error()));
  return LaunchFailureStatus(status.error());
}

int RunNohup(Context& ctx, const Args& args) {
  if (args.words.empty()) DieWithUsage("missing operand");
  // Those that stand in for this command are the same process to whoever signals it.
  Task* task = Task::Current();
  do {
    task->SetDisposition(SIGHUP, Task::Disposition::kIgnore);
    task = task->parent();
  } while (task != nullptr && task->stands_in());
  return Become(ctx, ctx.Child(args.words),
                "failed to run command " + QuoteName(args.words.front()));
}

// -5, --5 and -+5 are old spellings of -n.
void RewriteAdjustment(std::vector<std::string>& words) {
  if (words.empty() || !words.front().starts_with('-')) return;
  const std::size_t digit = words.front().find_first_not_of("-+");
  if (digit <= 2 && IsDigit(words.front()[digit])) words.front().insert(1, "n");
}

void SetAdjustment(Args& args, Text text) {
  const std::optional<std::int64_t> number =
      ParseInteger(text.substr(text.starts_with('+') ? 1 : 0));
  if (!number) Die("invalid adjustment {}", QuoteValue(text));
  args.adjustment = static_cast<int>(std::clamp<std::int64_t>(*number, -39, 39));
}

int RunNice(Context& ctx, const Args& args) {
  Task& task = *Task::Current();
  if (args.words.empty()) {
    if (args.adjustment) DieWithUsage("a command must be given with an adjustment");
    ctx.out.Print("{}\n", task.niceness());
    return 0;
  }
  if (args.adjustment.value_or(0) < 0) {
    ctx.Warn("cannot set niceness: Permission denied");
  } else {
    task.SetNiceness(std::min(task.niceness() + args.adjustment.value_or(10), 19));
  }
  return Become(ctx, ctx.Child(args.words), QuoteValue(args.words.front()));
}

template <char kStream>
void SetBuffering(Args& args, Text mode) {
  if (kStream == 'I' && mode == "L") DieWithUsage("line buffering stdin is meaningless");
  args.buffering.emplace_back(
      std::string("_STDBUF_") + kStream,
      mode == "L" ? "L" : std::to_string(ParseCountOrDie(mode, "invalid mode", "EGkKMPTYZ")));
}

int RunStdbuf(Context& ctx, const Args& args) {
  if (args.words.empty()) DieWithUsage("missing operand");
  if (args.buffering.empty()) DieWithUsage("you must specify a buffering mode option");
  Process child = ctx.Child(args.words);
  for (const auto& [name, mode] : args.buffering) child.env = child.env.With(name, mode);
  return Become(ctx, child, "failed to run command " + QuoteValue(args.words.front()));
}

int RunSetsid(Context& ctx, const Args& args) {
  if (args.words.empty()) DieWithUsage("no command specified");
  std::vector<std::string> words = args.words;
  if (args.forks && !args.waits) {
    // Only a shell can leave a job behind.
    words.insert(words.begin(), {"/bin/bash", "-c", R"(/usr/bin/setsid -- "$@" <&0 &)", "setsid"});
  } else if (ctx.services.processes != nullptr) {
    ctx.services.processes->StartGroup();
  }
  return Become(ctx, ctx.Child(std::move(words)), "failed to execute " + args.words.front());
}

Spec<Args> PrefixSpec(Text name, Text synopsis, Text summary) {
  Spec<Args> spec(name, synopsis, summary);
  spec.Operands(&Args::words, Role::kText)
      .ParsedAs(Command::Parsing::kOptionsFirst)
      .FailsWith(kWrapperFailure)
      .Inspect([](const Args& args, Usage& usage) {
        if (!args.words.empty()) usage.commands.push_back(args.words);
      });
  return spec;
}

}  // namespace

Command Nohup() {
  return PrefixSpec("nohup", "COMMAND [ARG]...", "Run COMMAND, and have it ignore SIGHUP.")
      .Details(
          "There is no terminal, so nothing goes to nohup.out. A job still ends with its session.")
      .Runs(RunNohup);
}

Command Nice() {
  return PrefixSpec("nice", "[-n N] [COMMAND [ARG]...]",
                    "Run COMMAND with more niceness, or print the niceness.")
      .Value('n', "adjustment", "N", SetAdjustment, "add N, in place of 10")
      .Rewrite(RewriteAdjustment)
      .Details("nice and ps show the number. It does not change how the host schedules COMMAND.")
      .Runs(RunNice);
}

Command Stdbuf() {
  return PrefixSpec("stdbuf", "OPTION... COMMAND [ARG]...",
                    "Run COMMAND with other buffers for its streams.")
      .Value('i', "input", "MODE", SetBuffering<'I'>, "for stdin: 0 or a size")
      .Value('o', "output", "MODE", SetBuffering<'O'>, "for stdout: L for lines, 0 or a size")
      .Value('e', "error", "MODE", SetBuffering<'E'>, "the same for stderr")
      .Runs(RunStdbuf);
}

Command Setsid() {
  return PrefixSpec("setsid", "[OPTION]... COMMAND [ARG]...",
                    "Run COMMAND in a process group of its own.")
      .Flag('f', "fork", &Args::forks, "leave COMMAND running, and return at once")
      .Flag('w', "wait", &Args::waits, "wait for COMMAND even so")
      .FailsWith(1)
      .Runs(RunSetsid);
}

}  // namespace shunt::commands
