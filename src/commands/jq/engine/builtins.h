#pragma once

// Builtins and operators, by their names and the number of their arguments, as in "map/1" and
// "+/2". One whose name starts with an underscore is only for the definitions of others.

#include <optional>
#include <span>
#include <string_view>

#include "commands/jq/engine/filter.h"

namespace shunt::commands::jq {

struct NamedFunction {
  std::string_view name;
  Function function;
};

// Null if there is none.
Function FindFunction(std::string_view name);
// The source of a builtin that is made of others, where f and g stand for its arguments. Empty if
// there is none.
std::string_view FindDefinition(std::string_view name);

std::span<const NamedFunction> Operators();
std::span<const NamedFunction> TextFunctions();
std::span<const NamedFunction> ContainerFunctions();
std::span<const NamedFunction> SortingFunctions();

// container[key]. None if jq cannot index that kind by this one.
std::optional<Json> Index(Json container, Json key);
// The same as adding each to those before it.
Json Sum(Pool& pool, std::span<const Json> values);
Json SplitText(Pool& pool, Json text, Json separator);
// As text.find(part), in linear time.
std::size_t FindText(std::string_view text, std::string_view part);

}  // namespace shunt::commands::jq
