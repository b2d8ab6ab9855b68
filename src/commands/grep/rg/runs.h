#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/regex/regex.h"
#include "base/tasks/budget.h"
#include "commands/grep/rg/args.h"

namespace shunt::commands::rg {

// Under -U, the runs of adjacent lines that matches touch. A run includes its last newline.
class Runs {
 public:
  void Find(const Regex& regex, std::string_view text, const Args& args);

  // The first run that ends after `offset`.
  std::optional<RegexSpan> At(std::size_t offset) const;
  // The matches that start in `run`, as offsets into it.
  void MatchesIn(RegexSpan run, std::vector<RegexSpan>& matches) const;

 private:
  void AddLinesOf(RegexSpan match);

  std::string_view text_;
  std::vector<RegexSpan> matches_;
  std::vector<RegexSpan> runs_;
  MemoryCharge charge_;
};

}  // namespace shunt::commands::rg
