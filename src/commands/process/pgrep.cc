// pgrep, pidof, pkill, killall and kill: finding and signalling processes.
#include <csignal>
#include <ranges>

#include "base/regex/regex.h"
#include "base/tasks/signals.h"
#include "base/tasks/wait.h"
#include "base/text/path.h"
#include "commands/process/listing.h"
#include "toolkit/spec.h"

namespace shunt::commands {
namespace {

using Text = std::string_view;
using Processes = std::vector<ProcessInfo>;

struct Args {
  enum class Keep : std::uint8_t { kAll, kNewest, kOldest };
  enum class Show : std::uint8_t { kPid, kName, kCommandLine };

  bool full = false;
  bool exact = false;
  bool ignore_case = false;
  bool invert = false;
  bool counts = false;
  bool verbose = false;
  bool quiet = false;
  bool waits = false;
  bool takes_regex = false;
  Keep keep = Keep::kAll;
  Show show = Show::kPid;
  int signal = SIGTERM;
  std::string delimiter = "\n";
  std::optional<std::string> parents;
  std::optional<std::string> groups;
  std::optional<std::string> users;
  std::vector<std::string> patterns;
};

void SetSignal(Args& args, Text name) {
  const std::optional<int> number = ParseSignal(name);
  if (!number) Die("unknown signal: {}", name);
  args.signal = *number;
}

void RewriteSignal(std::vector<std::string>& words) {
  for (std::string& word : words) {
    if (word == "--") return;
    if (word.size() > 1 && word.front() == '-' && (word[1] < 'a' || word.size() > 4) &&
        ParseSignal(word.substr(1)))
      return void(word.replace(0, 1, "--signal="));
  }
}

bool IsListed(const std::optional<std::string>& list, int number) {
  return !list || std::ranges::any_of(Split(*list, ','), [&](Text item) {
    const std::optional<int> listed = ParseInteger<int>(item);
    if (!listed) Die("not a number: {}", item);
    return listed == number;
  });
}

Processes Select(Context& ctx, const Args& args, Text pattern) {
  const Expected<Regex> regex =
      Regex::Compile(pattern, {.ignore_case = args.ignore_case, .whole_line = args.exact});
  if (!regex) Die("regex error: {}", regex.error().message);
  Processes found = ProcessesOf(ctx).List();
  const int own = ProcessesOf(ctx).PidOfCaller();
  std::erase_if(found, [&](const ProcessInfo& process) {
    const bool matches =
        IsListed(args.parents, process.parent_pid) && IsListed(args.groups, process.group) &&
        (!args.users || NamesUser(*args.users)) &&
        regex->Contains(args.full ? CommandLineOf(process) : ShortName(process.name));
    return process.pid == own || matches == args.invert;
  });
  if (found.empty() || args.keep == Args::Keep::kAll) return found;
  const auto [newest, oldest] = std::ranges::minmax_element(found, {}, &ProcessInfo::age);
  return {args.keep == Args::Keep::kNewest ? *newest : *oldest};
}

Processes Select(Context& ctx, const Args& args) {
  if (args.patterns.size() > 1) DieWithUsage("only one pattern can be provided");
  if (args.patterns.empty() && !args.parents && !args.groups && !args.users &&
      args.keep == Args::Keep::kAll)
    DieWithUsage("no matching criteria specified");
  return Select(ctx, args, args.patterns.empty() ? ".*" : args.patterns.front());
}

int RunPgrep(Context& ctx, const Args& args) {
  std::vector<std::string> items;
  for (const ProcessInfo& process : Select(ctx, args)) {
    std::string& item = items.emplace_back(std::to_string(process.pid));
    if (args.show != Args::Show::kPid)
      item +=
          ' ' + (args.show == Args::Show::kName ? ShortName(process.name) : CommandLineOf(process));
  }
  if (args.counts) {
    ctx.out.Print("{}\n", items.size());
  } else if (!items.empty()) {
    ctx.out.WriteLine(Join(items, args.delimiter));
  }
  return items.empty() ? 1 : 0;
}

int RunPkill(Context& ctx, const Args& args) {
  const Processes found = Select(ctx, args);
  for (const ProcessInfo& process : found) {
    ProcessesOf(ctx).Signal(process.pid, args.signal);
    if (args.verbose) ctx.out.Print("{} killed (pid {})\n", ShortName(process.name), process.pid);
  }
  if (args.counts) ctx.out.Print("{}\n", found.size());
  return found.empty() ? 1 : 0;
}

int RunKillall(Context& ctx, const Args& args) {
  if (args.patterns.empty()) DieWithUsage("missing name");
  Args criteria = args;
  criteria.exact = !args.takes_regex;
  ProcessList& processes = ProcessesOf(ctx);
  std::vector<int> signalled;
  int status = 0;
  for (const std::string& name : args.patterns) {
    std::string pattern = args.takes_regex ? name : "";
    if (!args.takes_regex) AppendRegexEscaped(pattern, ShortName(name));
    const Processes found = Select(ctx, criteria, pattern);
    if (found.empty()) status = 1;
    if (found.empty() && !args.quiet) ctx.WriteError(name + ": no process found\n");
    for (const ProcessInfo& process : found) {
      processes.Signal(signalled.emplace_back(process.pid), args.signal);
      if (args.verbose)
        ctx.WriteError(
            fmt::format("Killed {}({}) with signal {}\n", process.name, process.pid, args.signal));
    }
  }
  while (args.waits &&
         std::ranges::any_of(signalled, [&](int pid) { return processes.Signal(pid, 0); }))
    SleepUntil(Clock::now() + std::chrono::milliseconds(10));
  return status;
}

int RunPidof(Context& ctx, const Args& args) {
  std::vector<std::string> pids;
  const Processes all = ProcessesOf(ctx).List();
  for (const std::string& name : args.patterns) {
    for (const ProcessInfo& process : all | std::views::reverse) {
      if (process.name != BaseName(name)) continue;
      pids.push_back(std::to_string(process.pid));
      if (args.keep == Args::Keep::kNewest) break;
    }
  }
  if (!pids.empty() && !args.quiet) ctx.out.WriteLine(Join(pids, " "));
  return pids.empty() ? 1 : 0;
}

// For xargs and its kin, which cannot run the builtin.
int RunKill(Context& ctx, const Args& args) {
  if (args.patterns.empty()) DieWithUsage("missing process number");
  ProcessList& processes = ProcessesOf(ctx);
  int status = 0;
  for (const std::string& word : args.patterns) {
    const std::optional<int> pid = ParseInteger<int>(word);
    if (!pid || *pid == 0 || *pid == -1) Die("failed to parse argument: '{}'", word);
    bool is_found = *pid > 0 && processes.Signal(*pid, args.signal);
    for (const ProcessInfo& process : *pid < 0 ? processes.List() : Processes())
      is_found |= -process.group == *pid && processes.Signal(process.pid, args.signal);
    if (!is_found) ctx.Warn("({}): No such process", *pid);
    if (!is_found) status = 1;
  }
  return status;
}

Spec<Args> MatchingSpec(Text name, Text summary) {
  Spec<Args> spec(name, "[OPTION]... PATTERN", summary);
  spec.Flag('f', "full", &Args::full, "match the whole command line, not the name")
      .Flag('x', "exact", &Args::exact, "match all of the name or the line")
      .Flag('i', "ignore-case", &Args::ignore_case, "ignore the case of letters")
      .Flag('n', "newest", &Args::keep, Args::Keep::kNewest, "take only the newest")
      .Flag('o', "oldest", &Args::keep, Args::Keep::kOldest, "take only the oldest")
      .Flag('c', "count", &Args::counts, "print how many match")
      .Value('P', "parent", "PIDS", &Args::parents, "take only children of these")
      .Value('g', "pgroup", "GROUPS", &Args::groups, "take only members of these")
      .Value('u', "euid", "USERS", &Args::users, "take only those of these users")
      .Also('U')
      .Also("uid")
      .Operands(&Args::patterns, Role::kText)
      .FailsWith(2)
      .HasNoRealTwin();
  return spec;
}

}  // namespace

Command Pgrep() {
  return MatchingSpec("pgrep", "Print the session's processes that match PATTERN.")
      .Flag('l', "list-name", &Args::show, Args::Show::kName, "print names too")
      .Flag('a', "list-full", &Args::show, Args::Show::kCommandLine, "print command lines too")
      .Flag('v', "inverse", &Args::invert, "take those that do not match")
      .Value('d', "delimiter", "TEXT", &Args::delimiter, "put TEXT between them")
      .Runs(RunPgrep);
}

Command Pkill() {
  return MatchingSpec("pkill", "Signal the session's processes that match PATTERN.")
      .Value(kNoLetter, "signal", "SIGNAL", SetSignal, "send SIGNAL, not TERM; also as -SIGNAL")
      .Flag('e', "echo", &Args::verbose, "name each process")
      .Rewrite(RewriteSignal)
      .Runs(RunPkill);
}

Command Pidof() {
  return Spec<Args>("pidof", "[OPTION]... NAME...",
                    "Print the session's processes that have these names.")
      .Flag('s', kNoName, &Args::keep, Args::Keep::kNewest, "print only the newest")
      .Flag('q', kNoName, &Args::quiet, "only set the status")
      .Implied('x', kNoName, "take scripts too, as always")
      .Operands(&Args::patterns, Role::kText)
      .HasNoRealTwin()
      .Runs(RunPidof);
}

Command Kill() {
  return Spec<Args>("kill", "[OPTION]... PID...", "Signal processes of the session.")
      .Value('s', "signal", "SIGNAL", SetSignal, "send SIGNAL, not TERM; also as -SIGNAL")
      .Operands(&Args::patterns, Role::kText)
      .Rewrite(RewriteSignal)
      .HasNoRealTwin()
      .Runs(RunKill);
}

Command Killall() {
  return Spec<Args>("killall", "[OPTION]... NAME...",
                    "Signal the session's processes that have these names.")
      .Value('s', "signal", "SIGNAL", SetSignal, "send SIGNAL, not TERM; also as -SIGNAL")
      .Flag('r', "regexp", &Args::takes_regex, "each NAME is a regular expression")
      .Flag('I', "ignore-case", &Args::ignore_case, "ignore the case of letters")
      .Value('u', "user", "USER", &Args::users, "take only those of this user")
      .Flag('q', "quiet", &Args::quiet, "say nothing of a name that no process has")
      .Flag('v', "verbose", &Args::verbose, "name each process")
      .Flag('w', "wait", &Args::waits, "wait until they have ended")
      .Operands(&Args::patterns, Role::kText)
      .Rewrite(RewriteSignal)
      .HasNoRealTwin()
      .Runs(RunKillall);
}

}  // namespace shunt::commands
