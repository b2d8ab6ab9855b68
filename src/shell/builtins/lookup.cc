#include "shell/builtins/lookup.h"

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
