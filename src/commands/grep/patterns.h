#pragma once

// The patterns of grep and rg, from their options and files.

#include <span>
#include <string>
#include <vector>

#include "toolkit/command.h"
#include "toolkit/context.h"

namespace shunt::commands {

// The words of grep and rg. The first operand is the pattern unless an option gives one.
struct PatternWords {
  bool has_pattern() const { return !texts.empty() || !files.empty() || !operands.empty(); }
  std::span<const std::string> paths() const;

  std::vector<std::string> texts;
  std::vector<std::string> files;
  std::vector<std::string> operands;
};

// Every line of the texts and of the files. Dies if a file cannot be read.
std::vector<std::string> ReadPatterns(Context& ctx, const PatternWords& words, MemoryCharge& charge,
                                      bool drops_returns = false);

}  // namespace shunt::commands
