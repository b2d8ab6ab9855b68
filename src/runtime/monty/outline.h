#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/monty/tokens.h"

namespace shunt::runtime::monty {

// One import statement. Relative and wildcard imports are left out.
struct Import {
  struct Item {
    std::string name;        // Of a module, or of a member of `from`.
    std::string_view alias;  // Empty without `as`.
  };

  std::size_t first = 0;  // Its tokens.
  std::size_t last = 0;
  std::string from;  // Empty for a plain `import`.
  std::vector<Item> items;
};

// What a program names, whichever of its branches run and whatever the scope.
struct Outline {
  using Names = std::set<std::string, std::less<>>;

  explicit Outline(const Tokens& tokens);

  // The module that `variable` is imported as, or nothing.
  std::string_view ModuleOf(std::string_view variable) const;

  std::vector<Import> imports;
  std::map<std::string, std::string, std::less<>> aliases;
  std::map<std::string, Names, std::less<>> modules;  // Each with the members that are named.
  std::set<std::string_view> variables;
  // Every name; "NAME=" for one that is assigned or passed by keyword; and "]=" likewise.
  Names words;
};

}  // namespace shunt::runtime::monty
