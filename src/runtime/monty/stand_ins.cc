#include "runtime/monty/stand_ins.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.h"

namespace shunt::runtime::monty {
namespace {

// The public name that a line of a formatted module defines at the top level, or nothing.
std::string_view DefinedName(std::string_view line) {
  const bool has_keyword = line.starts_with("def ") || line.starts_with("class ");
  if (has_keyword) line.remove_prefix(line.find(' ') + 1);
  if (line.empty() || !IsAlpha(line.front())) return {};
  const std::string_view name = line.substr(0, line.find_first_of("(: "));
  return has_keyword || line.substr(name.size()).starts_with(" = ") ? name : std::string_view{};
}

std::vector<StandIn> Load() {
  std::vector<StandIn> stand_ins{
#include "monty_stand_ins.inc"
  };
  for (StandIn& stand_in : stand_ins) {
    for (const std::string_view line : Split(stand_in.source, '\n')) {
      if (const auto name = DefinedName(line); !name.empty()) stand_in.members.push_back(name);
    }
    stand_in.extends = stand_in.source.contains(fmt::format("import {} as _native", stand_in.name));
  }
  return stand_ins;
}

}  // namespace

bool StandIn::Defines(std::string_view member) const {
  return std::ranges::find(members, member) != members.end();
}

std::span<const StandIn> AllStandIns() {
  static const std::vector<StandIn> kStandIns = Load();
  return kStandIns;
}

const StandIn* FindStandIn(std::string_view name) {
  const std::span<const StandIn> all = AllStandIns();
  const auto found = std::ranges::find(all, name, &StandIn::name);
  return found != all.end() ? &*found : nullptr;
}

}  // namespace shunt::runtime::monty
