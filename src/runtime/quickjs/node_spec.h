#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolkit/context.h"

namespace shunt::runtime::quickjs {

struct NodeArgs {
  std::optional<std::string> code;
  std::optional<std::string> script;  // As typed. With neither this nor code, stdin is the program.
  std::vector<std::string> arguments;
  std::vector<std::string> preloads;
  std::string input_type;
  bool print = false;
  bool check = false;
  bool version = false;
  bool help = false;
};

// Throws CommandError for words that the spec does not allow.
// None if the words only asked for help or the version, which has then been printed.
std::optional<NodeArgs> ParseNodeArgs(Context& ctx);

}  // namespace shunt::runtime::quickjs
