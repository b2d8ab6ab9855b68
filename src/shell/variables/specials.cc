#include "shell/variables/specials.h"

#include <fmt/core.h>
#include <unistd.h>

#include <ranges>

#include "base/io/file_info.h"
#include "base/text/text.h"
#include "shell/builtins/lookup.h"
#include "shell/shell.h"
#include "syntax/printer.h"

namespace shunt::shell {
namespace {

constexpr std::string_view kMachine = "x86_64-pc-linux-gnu";

void SetNumber(Variable& variable, int64_t number) { variable.text.Set(std::to_string(number)); }

void Push(Variable& variable, std::string_view value) {
  IndexedArray& array = variable.indexed.Write();
  array.Set(array.last_index() + 1, std::string(value));
}

uint32_t Entropy() {
  uint32_t bits = 0;
  return getentropy(&bits, sizeof(bits)) == 0 ? bits : FileTime::Now().nanoseconds;
}

// The Park-Miller generator, folded as bash does, so that a seed gives the same numbers.
void ReadRandom(Shell& shell, Variable& variable) {
  RandomState& state = shell.variables.random;
  uint32_t seed = state.seed.has_value() ? *state.seed : Entropy();
  const uint32_t previous = state.last;
  while (state.last == previous) {
    seed = static_cast<uint32_t>(uint64_t{seed == 0 ? 123459876 : seed} * 16807 % 0x7fffffff);
    state.last = ((seed >> 16) ^ seed) & 0x7fff;
  }
  state.seed = seed;
  SetNumber(variable, state.last);
}

void SeedRandom(Shell& shell, std::string_view, std::string_view value) {
  shell.variables.random.seed = static_cast<uint32_t>(ParseInteger(value).value_or(0));
  shell.variables.random.last = 0;
}

void ReadSeconds(Shell& shell, Variable& variable) {
  SetNumber(variable, static_cast<int64_t>(static_cast<uint64_t>(FileTime::Now().seconds) -
                                           static_cast<uint64_t>(shell.variables.start_time)));
}

void WriteSeconds(Shell& shell, std::string_view, std::string_view value) {
  const auto elapsed = static_cast<uint64_t>(ParseInteger(value).value_or(0));
  shell.variables.start_time = static_cast<int64_t>(FileTime::Now().seconds - elapsed);
}

void ReadRealTime(Shell&, Variable& variable) {
  const FileTime now = FileTime::Now();
  variable.text.Set(fmt::format("{}.{:06}", now.seconds, now.nanoseconds / 1000));
}

void ReadFunctionNames(Shell& shell, Variable& variable) {
  variable.is_set = shell.in_function();
  if (!variable.is_set) return;
  for (const Frame& frame : shell.call_stack | std::views::reverse) Push(variable, frame.name);
}

void ReadSources(Shell& shell, Variable& variable) {
  for (const Frame& frame : shell.call_stack | std::views::reverse) Push(variable, frame.source);
}

void ReadCallLines(Shell& shell, Variable& variable) {
  for (const Frame& frame : shell.call_stack | std::views::reverse) {
    Push(variable, std::to_string(frame.call_line));
  }
}

// The arguments of each call that records them, from the innermost one out.
std::vector<const Positionals*> RecordedArguments(const Shell& shell) {
  std::vector<const Positionals*> recorded;
  for (const Frame& frame : shell.call_stack | std::views::reverse) {
    if (frame.arguments) recorded.push_back(&*frame.arguments);
  }
  recorded.push_back(&shell.first_arguments);
  return recorded;
}

void ReadArgumentCounts(Shell& shell, Variable& variable) {
  for (const Positionals* call : RecordedArguments(shell))
    Push(variable, std::to_string(call->size()));
}

void ReadArguments(Shell& shell, Variable& variable) {
  for (const Positionals* call : RecordedArguments(shell)) {
    for (const std::string& word : call->all() | std::views::reverse) Push(variable, word);
  }
}

void ReadPipeStatuses(Shell& shell, Variable& variable) {
  for (const int status : shell.pipe_statuses) Push(variable, std::to_string(status));
}

void ReadDirectories(Shell& shell, Variable& variable) {
  Push(variable, shell.cwd);
  for (const std::string& directory : shell.builtins.directory_stack | std::views::reverse) {
    Push(variable, directory);
  }
}

void WriteDirectory(Shell& shell, std::string_view key, std::string_view value) {
  auto& stack = shell.builtins.directory_stack;
  const size_t depth = ParseInteger<size_t>(key).value_or(0);
  if (depth > 0 && depth <= stack.size()) stack[stack.size() - depth] = value;
}

void ReadAliases(Shell& shell, Variable& variable) {
  for (const auto& [name, value] : *shell.aliases) variable.associative.Write().Set(name, value);
}

void WriteAlias(Shell& shell, std::string_view key, std::string_view value) {
  Remember(shell, shell.aliases.Write(), key, value);
}

void ReadCommandString(Shell& shell, Variable& variable) {
  variable.text = shell.variables.command_string;
  variable.is_set = shell.options.input == 'c';
}

void ReadHashed(Shell& shell, Variable& variable) {
  if (shell.services != nullptr) LocateUsedPrograms(shell);
  for (const auto& [name, path] : *shell.builtins.hashed)
    variable.associative.Write().Set(name, path);
}

void WriteHashed(Shell& shell, std::string_view key, std::string_view value) {
  Remember(shell, shell.builtins.hashed.Write(), key, value);
}

void ReadVersion(Shell&, Variable& variable) {
  for (const char* part : {"5", "2", "15", "1", "release"}) Push(variable, part);
  Push(variable, kMachine);
}

void ReadCommand(Shell& shell, Variable& variable) {
  variable.text.Adopt(shell.command != nullptr ? syntax::PrintCommand(*shell.command)
                                               : shell.command_text);
}

template <auto ListOptions>
void ReadOptions(Shell& shell, Variable& variable) {
  for (const OptionName& option : ListOptions()) {
    if (!(shell.options.*option.member)) continue;
    if (!variable.text.view().empty()) variable.text.Append(":");
    variable.text.Append(option.name);
  }
}

template <auto kMember>
void ReadNumber(Shell& shell, Variable& variable) {
  SetNumber(variable, shell.*kMember);
}

template <auto kMember>
void ReadText(Shell& shell, Variable& variable) {
  variable.text.Set(shell.*kMember);
}

void ReadUser(Shell&, Variable& variable) { SetNumber(variable, kUserId); }

constexpr Special kSpecials[] = {
    {"BASHOPTS", kReadOnly, ReadOptions<ShoptOptions>},
    {"BASHPID", kInteger, [](Shell& shell, Variable& out) { SetNumber(out, ProcessId(shell)); }},
    {"BASH_ALIASES", kAssociative, ReadAliases, WriteAlias},
    {"BASH_ARGC", kIndexed, ReadArgumentCounts, nullptr, true},
    {"BASH_ARGV", kIndexed, ReadArguments, nullptr, true},
    {"BASH_ARGV0", 0, ReadText<&Shell::name>,
     [](Shell& shell, std::string_view, std::string_view value) { shell.name = value; }},
    {"BASH_CMDS", kAssociative, ReadHashed, WriteHashed},
    {"BASH_COMMAND", 0, ReadCommand},
    {"BASH_EXECUTION_STRING", 0, ReadCommandString},
    {"BASH_LINENO", kIndexed, ReadCallLines, nullptr, true},
    {"BASH_SOURCE", kIndexed, ReadSources, nullptr, true},
    {"BASH_SUBSHELL", 0, ReadNumber<&Shell::subshell_depth>},
    {"BASH_VERSINFO", kIndexed | kReadOnly, ReadVersion},
    {"DIRSTACK", kIndexed, ReadDirectories, WriteDirectory},
    {"EPOCHREALTIME", 0, ReadRealTime},
    {"EPOCHSECONDS", 0, [](Shell&, Variable& out) { SetNumber(out, FileTime::Now().seconds); }},
    {"EUID", kInteger | kReadOnly, ReadUser},
    {"FUNCNAME", kIndexed, ReadFunctionNames},
    {"GROUPS", kIndexed, [](Shell&, Variable& out) { Push(out, std::to_string(kUserId)); }},
    {"LINENO", 0, ReadNumber<&Shell::line>},
    {"PIPESTATUS", kIndexed, ReadPipeStatuses},
    {"PPID", kInteger | kReadOnly, ReadNumber<&Shell::parent_pid>},
    {"RANDOM", kInteger, ReadRandom, SeedRandom},
    {"SECONDS", kInteger, ReadSeconds, WriteSeconds},
    {"SHELLOPTS", kReadOnly, ReadOptions<SetOptions>},
    {"SRANDOM", kInteger, [](Shell&, Variable& out) { SetNumber(out, Entropy()); }},
    {"UID", kInteger | kReadOnly, ReadUser},
    {"_", 0, ReadText<&Shell::last_argument>,
     [](Shell& shell, std::string_view, std::string_view value) { shell.last_argument = value; }},
};

struct Constant {
  std::string_view name;
  std::string_view value;
  uint16_t attributes = 0;
};

constexpr Constant kConstants[] = {
    {"BASH", "/bin/bash"},
    {"BASH_VERSION", "5.2.15(1)-release"},
    {"HISTCMD", "0", kInteger},
    {"HOME", "/", kExported | kFromLogin},
    {"HOSTNAME", kHostName},
    {"HOSTTYPE", "x86_64"},
    {"IFS", " \t\n"},
    {"MACHTYPE", kMachine},
    {"OPTERR", "1"},
    {"PWD", "/", kExported | kFromLogin},
    {"OPTIND", "1", kInteger},
    {"OSTYPE", "linux-gnu"},
    {"PATH", kDefaultSearchPath, kExported | kFromLogin},
    {"PS4", "+ "},
    {"SHELL", "/bin/bash"},
    {"SHLVL", "1", kExported | kFromLogin},
    {"TERM", "dumb"},
};

VariableTable MakeDefaults() {
  VariableTable table;
  for (const Special& special : kSpecials) {
    Variable& variable = table.Add(special.name);
    variable.attributes = special.attributes;
    variable.special = &special;
    variable.is_set = true;
  }
  for (const Constant& constant : kConstants) {
    Variable& variable = table.Add(constant.name);
    variable.attributes = constant.attributes | (IsWatched(constant.name) ? kWatched : 0);
    variable.text.Set(constant.value);
    variable.is_set = true;
  }
  table.Add("OLDPWD").attributes = kExported | kFromLogin;
  return table;
}

}  // namespace

const VariableTable& DefaultVariables() {
  static const VariableTable kDefaults = MakeDefaults();
  return kDefaults;
}

bool IsWatched(std::string_view name) {
  return name == "PATH" || name == "OPTIND" || name == "POSIXLY_CORRECT";
}

void OnChange(Shell& shell, std::string_view name) {
  if (name == "OPTIND") {
    shell.builtins.getopts_offset = 0;
  } else if (name == "PATH") {
    ForgetPrograms(shell);
  } else if (name == "POSIXLY_CORRECT") {
    const Variable* variable = shell.variables.Find(name).variable;
    shell.options.posix = variable != nullptr && variable->is_set;
  }
}

}  // namespace shunt::shell
