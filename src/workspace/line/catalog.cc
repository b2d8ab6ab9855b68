#include "workspace/line/catalog.h"

#include <algorithm>

#include "commands/table.h"
#include "policy/catalog.h"
#include "vfs/surroundings.h"
#include "workspace/line/program_lookup.h"

namespace shunt::workspace {

std::vector<std::string> LineCatalog::Locate(std::string_view name, std::string_view search_path,
                                             const Files& files) {
  const policy::Placement& placement = decider_.placement();
  const policy::Destination destination =
      placement.Place(name, policy::FindProgram(name) != nullptr);
  if (IsListed(name) && destination.leaves_workspace() &&
      decider_.admission().mode() == Mode::kExec) {
    auto found = destination.entry->runtime->Locate(name, search_path, files);
    if (found && (!found->empty() || !placement.DependsOnFit(destination, name)))
      return *std::move(found);
  }
  return SearchPath(name, IsListed(name) && decider_.IsKnown(name), search_path,
                    files.Within(NoSurroundings()));
}

const Command* LineCatalog::FindSpec(std::string_view name) {
  return IsListed(name) ? policy::FindSpec(name) : nullptr;
}

std::vector<std::string> LineCatalog::CommandNames() {
  std::vector<std::string> names{"bash", "sh"};
  for (const std::string_view name : commands::Names()) names.emplace_back(name);
  for (const policy::RuntimeEntry& entry : decider_.placement().entries())
    names.insert(names.end(), entry.captures.begin(), entry.captures.end());
  std::erase_if(names, [this](const std::string& name) { return !IsListed(name); });
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

}  // namespace shunt::workspace
