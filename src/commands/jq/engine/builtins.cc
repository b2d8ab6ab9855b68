#include "commands/jq/engine/builtins.h"

namespace shunt::commands::jq {
namespace {

constexpr std::pair<std::string_view, std::string_view> kDefinitions[] = {
    {"and/2", "if f then g | not | not else false end"},
    {"or/2", "if f then true else g | not | not end"},
    {"=/2", "g as $new | f |= $new"},
    {"+=/2", "g as $right | f |= . + $right"},
    {"-=/2", "g as $right | f |= . - $right"},
    {"*=/2", "g as $right | f |= . * $right"},
    {"/=/2", "g as $right | f |= . / $right"},
    {"//=/2", "g as $right | f |= (. // $right)"},
    {"select/1", "if f then . else empty end"},
    {"map/1", "[.[] | f]"},
    {"map_values/1", ".[] |= f"},
    {"del/1", "f |= empty"},
    {"with_entries/1", "[to_entries[] | f] | from_entries"},
    {"recurse/0", "_descendants[]"},
    {"paths/0", "_paths[]"},
    {"paths/1", "(f | empty), (paths as $path | select(getpath($path) | f) | $path)"},
    {"first/0", ".[0]"},
    {"last/0", ".[-1]"},
    {"first/1", "limit(1; f)"},
    {"range/2", "f as $start | _range($start; g)[]"},
    {"range/1", "range(0; f)"},
    {"any/2", "first((f | select(g) | true), false)"},
    {"any/1", "any(.[]; f)"},
    {"any/0", "any(.)"},
    {"all/2", "any(f; g | not) | not"},
    {"all/1", "all(.[]; f)"},
    {"all/0", "all(.)"},
    {"IN/1", "any(f == .; .)"},
    {"add/1", "[f] | add"},
    {"sort/0", "_sort(.)"},
    {"unique/0", "[_group(.)[][0]]"},
    {"min/0", "_min(.)"},
    {"max/0", "_max(.)"},
    {"sort_by/1", "_sort(map([f]))"},
    {"group_by/1", "_group(map([f]))"},
    {"unique_by/1", "[group_by(f)[][0]]"},
    {"min_by/1", "_min(map([f]))"},
    {"max_by/1", "_max(map([f]))"},
    {"values/0", "select(. != null)"},
    {"nulls/0", "select(. == null)"},
    {"booleans/0", R"(select(type == "boolean"))"},
    {"numbers/0", R"(select(type == "number"))"},
    {"strings/0", R"(select(type == "string"))"},
    {"arrays/0", R"(select(type == "array"))"},
    {"objects/0", R"(select(type == "object"))"},
    {"iterables/0", "arrays, objects"},
    {"scalars/0", "select(. < [])"},
    {"@text/0", "tostring"},
    {"@json/0", "tojson"},
};

}  // namespace

Function FindFunction(std::string_view name) {
  for (const auto table :
       {Operators(), TextFunctions(), ContainerFunctions(), SortingFunctions()}) {
    const auto found = std::ranges::find(table, name, &NamedFunction::name);
    if (found != table.end()) return found->function;
  }
  return nullptr;
}

std::string_view FindDefinition(std::string_view name) {
  for (const auto& [defined, source] : kDefinitions) {
    if (defined == name) return source;
  }
  return {};
}

}  // namespace shunt::commands::jq
