// alias and unalias.
#include "shell/builtins/arguments.h"
#include "shell/builtins/lookup.h"
#include "shell/builtins/table.h"
#include "shell/quoting.h"

namespace shunt::shell {
namespace {

void PrintAlias(Invocation& call, std::string_view name, std::string_view value, bool as_command) {
  if (as_command) call.out.Write(name.starts_with('-') ? "alias -- " : "alias ");
  call.out.Print("{}={}\n", name, SingleQuote(value));
}

bool DefineOrPrint(Invocation& call, std::string_view word, bool as_command) {
  Shell& shell = call.shell;
  const size_t equals = word.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    const auto found = shell.aliases->find(word);
    if (found == shell.aliases->end()) {
      call.Warn("{}: not found", word);
      return false;
    }
    PrintAlias(call, word, found->second, as_command);
    return true;
  }
  const std::string_view name = word.substr(0, equals);
  if (name.find_first_of(" \t\n()<>;&|\"'`\\$/") != std::string_view::npos) {
    call.Warn("`{}': invalid alias name", name);
    return false;
  }
  Remember(shell, shell.aliases.Write(), name, word.substr(equals + 1));
  return true;
}

}  // namespace

int AliasBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "p");
  if (!options) return kUsageStatus;
  const bool as_command = options->Has('p') || !call.shell.options.posix;
  if (options->operands.empty() || options->Has('p')) {
    for (const auto& [name, value] : *call.shell.aliases) PrintAlias(call, name, value, as_command);
  }
  bool success = true;
  for (const std::string& word : options->operands)
    success &= DefineOrPrint(call, word, as_command);
  return success ? 0 : 1;
}

int UnaliasBuiltin(Invocation& call) {
  const std::optional<BuiltinOptions> options = ParseOptions(call, "a");
  if (!options) return kUsageStatus;
  Shell& shell = call.shell;
  if (options->Has('a')) {
    ForgetAll(shell, shell.aliases.Write());
    return 0;
  }
  if (options->operands.empty()) return PrintUsage(call);
  int status = 0;
  for (const std::string& name : options->operands) {
    if (Forget(shell, shell.aliases.Write(), name)) continue;
    call.Warn("{}: not found", name);
    status = 1;
  }
  return status;
}

}  // namespace shunt::shell
