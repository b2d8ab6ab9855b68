#include "shell/builtins/arguments.h"
#include "shell/builtins/lookup.h"
#include "shell/builtins/table.h"

namespace shunt::shell {
namespace {

void PrintAsCommand(Invocation& call, std::string_view name, std::string_view path) {
  call.out.Print("builtin hash -p {} {}\n", path, name);
}

void PrintTable(Invocation& call, bool as_commands) {
  const NameMap<std::string>& table = *call.shell.builtins.hashed;
  if (!as_commands) call.out.WriteLine(table.empty() ? "hash: hash table empty" : "hits\tcommand");
  for (const auto& [name, path] : table) {
    as_commands ? PrintAsCommand(call, name, path) : call.out.Print("   0\t{}\n", path);
  }
}

bool PrintEntry(Invocation& call, const BuiltinOptions& options, const std::string& name) {
  const NameMap<std::string>& table = *call.shell.builtins.hashed;
  const auto found = table.find(name);
  if (found == table.end()) return false;
  if (options.Has('l')) {
    PrintAsCommand(call, name, found->second);
  } else {
    call.out.Print("{}{}\n", options.operands.size() > 1 ? name + '\t' : "", found->second);
  }
  return true;
}

// False if the name is not found.
bool Apply(Invocation& call, const BuiltinOptions& options, const std::string& name) {
  if (options.Has('t')) return PrintEntry(call, options, name);
  if (name.contains('/')) return true;
  Shell& shell = call.shell;
  NameMap<std::string>& table = shell.builtins.hashed.Write();
  if (const std::optional<std::string_view> path = options.Value('p')) {
    Remember(shell, table, name, *path);
    return true;
  }
  if (options.Has('d')) return Forget(shell, table, name);
  if (shell.functions->contains(name) || FindBuiltin(shell, name) != nullptr) return true;
  const std::vector<std::string> paths = FindPrograms(shell, name);
  if (!paths.empty()) Remember(shell, table, name, paths.front());
  return !paths.empty();
}

}  // namespace

int HashBuiltin(Invocation& call) {
  Shell& shell = call.shell;
  if (!shell.options.hashall) {
    call.Warn("hashing disabled");
    return 1;
  }
  const std::optional<BuiltinOptions> options = ParseOptions(call, "dlp:rt");
  if (!options) return kUsageStatus;
  if (const char letter = options->LastOf("dt"); letter != 0 && options->operands.empty()) {
    call.Warn("-{}: option requires an argument", letter);
    return 1;
  }
  if (const auto path = options->Value('p'); path && shell.files().IsDirectory(*path)) {
    call.Warn("{}: Is a directory", *path);
    return 1;
  }
  if (options->Has('r')) {
    ForgetAll(shell, shell.builtins.hashed.Write());
  } else if (options->operands.empty()) {
    PrintTable(call, options->Has('l'));
  }
  int status = 0;
  for (const std::string& name : options->operands) {
    if (Apply(call, *options, name)) continue;
    call.Warn("{}: not found", name);
    status = 1;
  }
  return status;
}

}  // namespace shunt::shell
