// env and printenv.
#include <algorithm>

#include "base/tasks/signals.h"
#include "base/tasks/task.h"
#include "base/text/text.h"
#include "commands/process/split_string.h"
#include "commands/process/wrapper.h"
#include "toolkit/quote.h"
#include "toolkit/spec.h"

namespace shunt::commands {

namespace {

struct Args {
  bool starts_empty = false;
  char terminator = '\n';
  std::vector<std::string> removed;
  std::optional<std::string> directory;
  std::vector<std::pair<int, Task::Disposition>> dispositions;
  std::optional<std::string> split;
  std::vector<std::string> words;
};

template <Task::Disposition kDisposition>
void SetSignals(Args& args, std::optional<std::string_view> list) {
  for (int number = 1; !list && number <= kHighestSignal; ++number) {
    args.dispositions.emplace_back(number, kDisposition);
  }
  for (const std::string_view name : Split(list.value_or(""), ',')) {
    const int number = name.empty() ? 0 : ParseSignalOrDie(name);
    if (number != 0) args.dispositions.emplace_back(number, kDisposition);
  }
}

// What follows the text of -S may be options of the command in that text, so they end there.
void EndOptionsAfterSplit(std::vector<std::string>& words) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word.size() < 2 || word.front() != '-' || word == "--") return;
    const bool is_long = word[1] == '-';
    const std::size_t letter = is_long ? 2 : word.find_first_of("uCS");
    if (letter == std::string_view::npos || !std::string_view("uCScs").contains(word[letter]))
      continue;
    if (is_long ? !word.contains('=') : letter + 1 == word.size()) ++i;
    if (i < words.size() && (word[letter] == 's' || word[letter] == 'S')) {
      words.insert(words.begin() + static_cast<std::ptrdiff_t>(i) + 1, "--");
      return;
    }
  }
}

// The words of -S may be options again, so a second env takes them.
std::vector<std::string> Unsplit(const Args& args, const Environment& env) {
  std::vector<std::string> words = SplitString(*args.split, env);
  words.insert(words.begin(), "/usr/bin/env");
  words.insert(words.end(), args.words.begin(), args.words.end());
  return words;
}

struct Operands {
  explicit Operands(std::span<const std::string> words)
      : starts_empty(!words.empty() && words.front() == "-") {
    if (starts_empty) words = words.subspan(1);
    const auto name =
        std::ranges::find_if(words, [](const std::string& word) { return !word.contains('='); });
    assignments.assign(words.begin(), name);
    command.assign(name, words.end());
  }

  bool starts_empty;
  std::vector<std::string> assignments;
  std::vector<std::string> command;
};

Environment MakeEnvironment(const Context& ctx, const Args& args, const Operands& operands) {
  Environment env = args.starts_empty || operands.starts_empty ? Environment() : ctx.env;
  for (const std::string& name : args.removed) {
    if (name.empty() || name.contains('='))
      Die("cannot unset {}: Invalid argument", QuoteValue(name));
    env = env.Without(name);
  }
  for (const std::string_view assignment : operands.assignments) {
    CheckBudget();
    const std::size_t equals = assignment.find('=');
    env = env.With(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
  return env;
}

int PrintAll(Context& ctx, const Environment& env, char terminator) {
  for (const auto& [name, value] : env.variables())
    ctx.out.Print("{}={}{}", name, value, terminator);
  return 0;
}

Expected<std::string> FindDirectory(const Files& files, std::string_view path) {
  if (!SHUNT_TRY(files.Stat(path)).is_directory()) return Fail(ENOTDIR);
  SHUNT_TRY(files.Access(path, Permission::kExecute));
  return files.RealPath(path);
}

int RunChild(Context& ctx, const Process& child) {
  Task::Current()->StandInForChild();
  const Expected<int> status = ctx.Run(child);
  if (status) return *status;
  ctx.Warn("{}: {}", QuoteValue(child.argv.front()), DescribeLaunchFailure(status.error()));
  return LaunchFailureStatus(status.error());
}

int RunEnv(Context& ctx, const Args& args) {
  Operands operands(args.split ? Unsplit(args, ctx.env) : args.words);
  Process child = ctx.Child(std::move(operands.command));
  child.env = MakeEnvironment(ctx, args, operands);
  if (child.argv.empty()) {
    if (args.directory) DieWithUsage("must specify command with --chdir (-C)");
    return PrintAll(ctx, child.env, args.terminator);
  }
  if (args.terminator == '\0') DieWithUsage("cannot specify --null (-0) with command");
  if (args.directory) {
    const Expected<std::string> path = FindDirectory(ctx.files, *args.directory);
    if (!path)
      Die("cannot change directory to {}: {}", QuoteName(*args.directory), path.error().Message());
    child.cwd = *path;
  }
  for (const auto& [number, disposition] : args.dispositions)
    Task::Current()->SetDisposition(number, disposition);
  return RunChild(ctx, child);
}

void InspectEnv(const Args& args, Usage& usage) {
  usage.directory = args.directory;
  usage.adds_words = args.split && args.split->contains('$');
  std::vector<std::string> command = Operands(args.split ? Unsplit(args, {}) : args.words).command;
  if (!command.empty()) usage.commands.push_back(std::move(command));
}

int RunPrintenv(Context& ctx, const Args& args) {
  if (args.words.empty()) return PrintAll(ctx, ctx.env, args.terminator);
  int status = 0;
  for (const std::string& name : args.words) {
    const std::optional<std::string_view> value = ctx.env.Get(name);
    if (value) ctx.out.WriteLine(*value, args.terminator);
    if (!value) status = 1;
  }
  return status;
}

}  // namespace

Command Env() {
  return Spec<Args>("env", "[OPTION]... [-] [NAME=VALUE]... [COMMAND [ARG]...]",
                    "Run COMMAND with changed variables, or print the variables.")
      .Flag('i', "ignore-environment", &Args::starts_empty, "start with no variables")
      .Flag('0', "null", &Args::terminator, '\0', "end each printed variable with NUL")
      .Value('u', "unset", "NAME", &Args::removed, "remove a variable")
      .Value('C', "chdir", "DIR", &Args::directory, "run COMMAND in DIR")
      .As(Role::kRead)
      .Value('S', "split-string", "TEXT", &Args::split, "split TEXT into words, as for a #! line")
      .OptionalValue(kNoLetter, "default-signal", "SIGNALS",
                     SetSignals<Task::Disposition::kDefault>, "stop ignoring these signals, or all")
      .OptionalValue(kNoLetter, "ignore-signal", "SIGNALS", SetSignals<Task::Disposition::kIgnore>,
                     "ignore these signals, or all")
      .Operands(&Args::words, Role::kText)
      .ParsedAs(Command::Parsing::kOptionsFirst)
      .Rewrite(EndOptionsAfterSplit)
      .FailsWith(kWrapperFailure)
      .Inspect(InspectEnv)
      .Runs(RunEnv);
}

Command Printenv() {
  return Spec<Args>("printenv", "[OPTION]... [NAME]...",
                    "Print the values of exported variables, or all of them.")
      .Flag('0', "null", &Args::terminator, '\0', "end each with NUL")
      .Operands(&Args::words, Role::kText)
      .ParsedAs(Command::Parsing::kOptionsFirst)
      .FailsWith(2)
      .Runs(RunPrintenv);
}

}  // namespace shunt::commands
