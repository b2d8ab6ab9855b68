// trap and kill.
#include "base/tasks/signals.h"

#include <array>
#include <climits>
#include <csignal>

#include "base/text/text.h"
#include "base/text/unicode.h"
#include "shell/builtins/arguments.h"
#include "shell/builtins/control.h"
#include "shell/quoting.h"
#include "shell/run/job_table.h"
#include "shell/run/processes.h"

namespace shunt::shell {
namespace {

constexpr std::array<std::pair<int, std::string_view>, 4> kShellTraps{
    {{kExitTrap, "EXIT"}, {kDebugTrap, "DEBUG"}, {kErrTrap, "ERR"}, {kReturnTrap, "RETURN"}}};

std::optional<int> ParseTrap(std::string_view text) {
  const std::string name = ToUpper(text);
  for (const auto& [number, known] : kShellTraps) {
    if (name == known) return number;
  }
  return ParseSignal(text);
}

std::string TrapName(int number, bool with_prefix) {
  for (const auto& [known, name] : kShellTraps) {
    if (number == known) return std::string(name);
  }
  const std::string name = SignalName(number);
  return name.empty() ? std::to_string(number) : with_prefix ? "SIG" + name : name;
}

int RefuseSignal(Invocation& call, std::string_view text) {
  call.Warn("{}: invalid signal specification", text);
  return 1;
}

void PrintSignalTable(Output& out) {
  constexpr int kColumns = 5;
  int count = 0;
  for (int number = 1; number <= kHighestSignal; ++number) {
    const std::string name = SignalName(number);
    if (name.empty()) continue;
    out.Print("{:2}) SIG{}{}", number, name, ++count % kColumns == 0 ? '\n' : '\t');
  }
  out.Put('\n');
}

void PrintTrap(Invocation& call, int number) {
  const auto& actions = *call.shell.traps.actions;
  if (const auto action = actions.find(number); action != actions.end()) {
    call.out.Print("trap -- {} {}\n", SingleQuote(action->second),
                   TrapName(number, !call.shell.options.posix));
  }
}

template <typename Action>
int ForEachTrap(Invocation& call, std::span<const std::string> names, Action action) {
  int status = 0;
  for (const std::string& name : names) {
    if (const std::optional<int> number = ParseTrap(name)) {
      action(*number);
    } else {
      status = RefuseSignal(call, name);
    }
  }
  return status;
}

// kill -l: numbers and statuses become names, and names numbers.
int ListSignals(Invocation& call, std::span<const std::string> words) {
  if (words.empty()) PrintSignalTable(call.out);
  int status = 0;
  for (const std::string& word : words) {
    const std::optional<int> given = ParseInteger<int>(word);
    const std::optional<int> number =
        ParseTrap(given && *given > 128 ? std::to_string(*given - 128) : word);
    if (number) {
      call.out.WriteLine(given ? TrapName(*number, false) : std::to_string(*number));
    } else {
      status = RefuseSignal(call, word);
    }
  }
  return status;
}

bool SendSignal(Invocation& call, const std::string& target, int signal) {
  Shell& shell = call.shell;
  ProcessTable& processes = *shell.services->processes;
  if (target.starts_with('%')) {
    const JobEntry* entry = FindJob(call, target);
    if (entry != nullptr) processes.Signal(entry->job->pid, signal);
    return entry != nullptr;
  }
  const std::optional<int> pid = ParseInteger<int>(TrimSpace(target));
  if (!pid) {
    target.empty() ? call.Warn("`': not a pid or valid job spec")
                   : call.Warn("{}: arguments must be process or job IDs", target);
    return false;
  }
  if (*pid == 0) ProcessId(shell);
  const bool is_group = *pid <= 0 && *pid != INT_MIN;
  if (is_group && processes.SignalGroup(-*pid, signal)) return true;
  // With job control, each job leads a group.
  if (processes.Signal(is_group && shell.options.monitor ? -*pid : *pid, signal)) return true;
  call.Warn("({}) - No such process", *pid);
  return false;
}

int SendSignals(Invocation& call, std::string_view name, std::span<const std::string> targets) {
  const std::optional<int> signal = ParseTrap(name);
  if (!signal || *signal > kLastSignal) return RefuseSignal(call, name);
  if (targets.empty()) return PrintUsage(call);
  if (*signal == SIGSTOP) {
    call.Warn("{}: suspending a job is not supported", name);
    return 1;
  }
  bool any_sent = false;
  for (const std::string& target : targets) any_sent |= SendSignal(call, target, *signal);
  CheckBudgetNow();  // The shell itself may be among them.
  return any_sent ? 0 : 1;
}

}  // namespace

int TrapBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "lp");
  if (!options) return kUsageStatus;
  std::span<const std::string> names = options->operands;
  if (options->Has('l')) return ListSignals(call, {});
  if (names.empty()) {
    for (const auto& [number, action] : *call.shell.traps.actions) PrintTrap(call, number);
    return 0;
  }
  if (options->Has('p')) return ForEachTrap(call, names, [&](int n) { PrintTrap(call, n); });

  const std::string& first = names.front();
  const bool only_names = ParseTrap(first) && (names.size() == 1 || IsDigit(first.front()));
  std::optional<std::string> action;
  if (!only_names) {
    if (first != "-") action = first;
    names = names.subspan(1);
    if (names.empty()) return PrintUsage(call);
  }
  return ForEachTrap(call, names, [&](int number) {
    if (!call.shell.traps.fixed[number]) SetTrap(call.shell, number, action);
  });
}

int KillBuiltin(Invocation& call) {
  std::span<const std::string> words = call.args;
  std::optional<std::string_view> signal;
  bool lists = false;
  for (; !words.empty() && words.front().starts_with('-'); words = words.subspan(1)) {
    const std::string_view word = words.front();
    if (word == "-l" || word == "-L") {
      lists = true;
    } else if (word == "-s" || word == "-n") {
      words = words.subspan(1);
      if (words.empty()) {
        call.Warn("{}: option requires an argument", word);
        return 1;
      }
      signal = words.front();
    } else if (word == "--help") {
      return PrintUsage(call);
    } else if (word == "--" || signal) {
      if (word == "--") words = words.subspan(1);
      break;
    } else {
      const bool is_joined = word.size() > 2 && (word[1] == 's' || word[1] == 'n');
      signal = word.substr(is_joined && !ParseTrap(word.substr(1)) ? 2 : 1);
    }
  }
  return lists ? ListSignals(call, words) : SendSignals(call, signal.value_or("TERM"), words);
}

}  // namespace shunt::shell
