#include "shell/builtins/lookup.h"

#include "base/text/path.h"
#include "toolkit/programs.h"

namespace shunt::shell {
namespace {

size_t Footprint(std::string_view name, std::string_view value) {
  constexpr size_t kNodeSize = 96;
  return kNodeSize + name.size() + value.size();
}

}  // namespace

std::vector<std::string> FindPrograms(Shell& shell, std::string_view name) {
  return shunt::FindPrograms(shell.services->commands.catalog, name, ExportedVariables(shell),
                             shell.files());
}

Expected<int> LaunchHashed(Shell& shell, Process& process, bool is_exec) {
  const std::string name = process.argv.front();
  // A PATH that lasts for one command or one call has no use for the table.
  const bool hashes = shell.options.hashall && !name.contains('/') &&
                      shell.variables.Find("PATH").level == Variables::kGlobal;
  const auto hashed = hashes ? shell.builtins.hashed->find(name) : shell.builtins.hashed->end();
  std::string known;
  if (hashed != shell.builtins.hashed->end()) known = hashed->second;
  const bool checks = !IsAbsolute(known) || shell.options.checkhash || shell.options.posix;
  if (!known.empty() && checks && !shell.files().Access(known, Permission::kExecute)) known.clear();
  // `hash -p` may give a name to any file.
  if (!known.empty() && BaseName(known) != name) process.argv.front() = known;

  // The launcher corrects this if it finds the name elsewhere.
  if (!is_exec) {
    process.env = process.env.ForProgram(name.contains('/') ? name
                                         : known.empty()    ? "/usr/bin/" + name
                                                            : known);
  }
  std::string file = known;
  const Expected<int> status = shell.services->commands.launcher.RunHashed(process, file);
  if (!status && !known.empty()) process.argv.front() = known;
  if (status && hashes &&
      (shell.final_command == nullptr || shell.final_command != shell.command)) {
    if (file != known) Remember(shell, shell.builtins.hashed.Write(), name, file);
    ++shell.builtins.hits.Write()[name];
  }
  return status;
}

void LocateUsedPrograms(Shell& shell) {
  for (const auto& [name, hits] : *shell.builtins.hits) {
    if (shell.builtins.hashed->contains(name)) continue;
    const std::vector<std::string> paths = FindPrograms(shell, name);
    if (!paths.empty()) Remember(shell, shell.builtins.hashed.Write(), name, paths.front());
  }
}

void ForgetPrograms(Shell& shell) {
  if (!shell.builtins.hashed->empty()) ForgetAll(shell, shell.builtins.hashed.Write());
  shell.builtins.hits = {};
}

void Remember(Shell& shell, NameMap<std::string>& table, std::string_view name,
              std::string_view value) {
  shell.builtins.charge.Add(Footprint(name, value));
  Forget(shell, table, name);
  table.emplace(name, value);
}

bool Forget(Shell& shell, NameMap<std::string>& table, std::string_view name) {
  const auto found = table.find(name);
  if (found == table.end()) return false;
  shell.builtins.charge.Subtract(Footprint(name, found->second));
  table.erase(found);
  return true;
}

void ForgetAll(Shell& shell, NameMap<std::string>& table) {
  while (!table.empty()) Forget(shell, table, table.begin()->first);
}

}  // namespace shunt::shell
