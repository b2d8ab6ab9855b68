#include "shell/builtins/arguments.h"
#include "shell/builtins/lookup.h"
#include "shell/builtins/table.h"

namespace shunt::shell {
namespace {

void PrintAsCommand(Invocation& call, std::string_view name, std::string_view path) {
  call.out.Print("builtin hash -p {} {}\n", path, name);
}

// bash lists them as they lie in a table with 256 buckets, by FNV-1.
uint8_t BucketOf(std::string_view name) {
  uint32_t hash = 2166136261U;
  for (const char c : name) hash = (hash * 16777619U) ^ static_cast<unsigned char>(c);
  return static_cast<uint8_t>(hash);
}

void PrintTable(Invocation& call, bool as_commands) {
  const NameMap<std::string>& table = *call.shell.builtins.hashed;
  if (!as_commands) call.out.WriteLine(table.empty() ? "hash: hash table empty" : "hits\tcommand");
  std::multimap<uint8_t, std::string> by_bucket;
  for (const auto& [name, path] : table) by_bucket.emplace(BucketOf(name), name);
  for (const auto& [bucket, name] : by_bucket) {
    const std::string& path = table.at(name);
    as_commands ? PrintAsCommand(call, name, path)
                : call.out.Print("{:4}\t{}\n", call.shell.builtins.hits.Write()[name], path);
  }
}

bool PrintEntry(Invocation& call, const BuiltinOptions& options, const std::string& name) {
  const NameMap<std::string>& table = *call.shell.builtins.hashed;
  const auto found = table.find(name);
  if (found == table.end()) return false;
  ++call.shell.builtins.hits.Write()[name];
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
  shell.builtins.hits.Write().erase(name);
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
  if (!options->Has('r')) LocateUsedPrograms(shell);
  if (options->Has('r')) {
    ForgetPrograms(shell);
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
