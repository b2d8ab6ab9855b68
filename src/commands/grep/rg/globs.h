#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/tasks/budget.h"
#include "base/text/pattern.h"

namespace shunt::commands::rg {

// Globs as an ignore file has them, with ** and {a,b}. The last one that matches a path decides.
class GlobList {
 public:
  // False if a bracket or a brace is left open.
  bool Add(std::string_view glob, bool keeps, bool ignore_case = false);
  void AddIgnoreFile(std::string_view text);

  // Whether the path, relative to the list's directory, is kept. Nothing if no glob matches it.
  std::optional<bool> Keeps(std::string_view path, bool is_directory) const;
  bool empty() const { return rules_.empty(); }

 private:
  struct Rule {
    bool Matches(std::string_view path) const;

    std::vector<std::optional<Pattern>> components;  // ** has no value.
    bool anchored;
    bool only_directories;
    bool keeps;
  };

  std::vector<Rule> rules_;
  MemoryCharge charge_;
};

}  // namespace shunt::commands::rg
