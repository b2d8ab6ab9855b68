#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolkit/context.h"

namespace shunt::runtime::monty {

inline constexpr int kUsageStatus = 2;

struct PythonArgs {
  std::optional<std::string> code;
  std::optional<std::string> module;
  std::vector<std::string> operands;  // Without those two, the first is the script.
  bool version = false;
  bool help = false;
};

// Throws CommandError for words that the spec does not allow.
PythonArgs ParsePythonArgs(std::span<const std::string> argv);

}  // namespace shunt::runtime::monty
