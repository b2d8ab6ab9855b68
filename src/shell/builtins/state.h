#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace shunt::shell {

// What builtins remember between calls. Every subshell copies it, so keep it small.
struct BuiltinState {
  std::vector<std::string> directory_stack;  // Below the current directory; the top is last.
  size_t getopts_offset = 0;  // Inside the word at OPTIND. Assigning OPTIND sets it to 0.
};

}  // namespace shunt::shell
