// help and enable: the builtins about builtins.
#include "base/text/pattern.h"
#include "shell/builtins/arguments.h"
#include "shell/builtins/table.h"

namespace shunt::shell {
namespace {

std::vector<const BuiltinEntry*> FindTopics(const std::string& word) {
  if (const BuiltinEntry* exact = FindBuiltinEntry(word)) return {exact};
  const Pattern pattern(HasGlobCharacters(word) ? word : word + '*');
  std::vector<const BuiltinEntry*> topics;
  for (const BuiltinEntry& entry : AllBuiltins()) {
    if (pattern.Matches(entry.builtin.name)) topics.push_back(&entry);
  }
  return topics;
}

void PrintTopic(Output& out, const BuiltinEntry& entry, const BuiltinOptions& options) {
  if (options.Has('d')) return out.Print("{} - {}\n", entry.builtin.name, entry.summary);
  if (options.Has('m')) {
    return out.Print("NAME\n    {} - {}\n\nSYNOPSIS\n    {}\n", entry.builtin.name, entry.summary,
                     UsageLine(entry));
  }
  if (options.Has('s')) return out.Print("{}: {}\n", entry.builtin.name, UsageLine(entry));
  PrintHelp(out, entry);
}

void ListBuiltins(Invocation& call, const BuiltinOptions& options) {
  for (const BuiltinEntry& entry : AllBuiltins()) {
    const bool enabled = IsEnabled(call.shell, entry);
    if (options.Has('s') && !entry.builtin.is_special) continue;
    if (!options.Has('a') && enabled == options.Has('n')) continue;
    call.out.Print("enable {}{}\n", enabled ? "" : "-n ", entry.builtin.name);
  }
}

}  // namespace

std::string UsageLine(const BuiltinEntry& entry) {
  return fmt::format("{}{}{}", entry.builtin.name, entry.synopsis.empty() ? "" : " ",
                     entry.synopsis);
}

void PrintHelp(Output& out, const BuiltinEntry& entry) {
  out.Print("{}: {}\n    {}\n", entry.builtin.name, UsageLine(entry), entry.summary);
}

int HelpBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "dms");
  if (!options) return kUsageStatus;
  if (options->operands.empty()) {
    call.out.Write(
        "These commands are built into the shell, and behave as in bash 5.2. `help NAME' shows "
        "the\n"
        "options of one. `compgen -c' lists every command, and `man NAME' describes a tool.\n\n");
    for (const BuiltinEntry& entry : AllBuiltins()) {
      call.out.Print("  {:<10} {}\n", entry.builtin.name, entry.summary);
    }
    return 0;
  }
  bool found = false;
  for (const std::string& word : options->operands) {
    for (const BuiltinEntry* topic : FindTopics(word)) {
      PrintTopic(call.out, *topic, *options);
      found = true;
    }
  }
  if (found) return 0;
  call.Warn("no help topics match `{0}'.  Try `help' or `man {0}'.", options->operands.back());
  return 1;
}

int EnableBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "adnpsf:");
  if (!options) return kUsageStatus;
  if (const char letter = options->LastOf("df")) {
    call.Warn("-{}: dynamic loading not available", letter);
    return kUsageStatus;
  }
  if (options->operands.empty() || options->Has('p')) {
    ListBuiltins(call, *options);
    return 0;
  }
  int status = 0;
  for (const std::string& name : options->operands) {
    if (const BuiltinEntry* entry = FindBuiltinEntry(name)) {
      SetEnabled(call.shell, *entry, !options->Has('n'));
    } else {
      call.Warn("{}: not a shell builtin", name);
      status = 1;
    }
  }
  return status;
}

}  // namespace shunt::shell
