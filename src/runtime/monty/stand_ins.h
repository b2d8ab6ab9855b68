#pragma once

#include <span>
#include <string_view>
#include <vector>

// The files in python/, which supply what Monty lacks.

namespace shunt::runtime::monty {

struct StandIn {
  bool Defines(std::string_view member) const;

  std::string_view name;  // Of the module. Built-ins are in groups: "builtins.GROUP".
  std::string_view source;
  std::vector<std::string_view> members{};  // Its public names.
  bool extends = false;                     // Monty has a module of this name.
};

std::span<const StandIn> AllStandIns();
// Null if there is none.
const StandIn* FindStandIn(std::string_view name);

}  // namespace shunt::runtime::monty
