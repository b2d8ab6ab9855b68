#pragma once

// What builtins remember between calls. Each Shell owns one.

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/tasks/budget.h"
#include "shell/copy_on_write.h"

namespace shunt::shell {

// What builtins remember between calls. Every subshell copies it, so keep it small.
struct BuiltinState {
  struct ResourceLimit {
    uint64_t soft;
    uint64_t hard;
  };

  std::vector<std::string> directory_stack;  // Below the current directory; the top is last.
  size_t getopts_offset = 0;  // Inside the word at OPTIND. Assigning OPTIND sets it to 0.
  uint64_t disabled = 0;      // One bit for each entry of the table.
  // Assigning PATH clears these two. A system program has a path only once that was asked for.
  CopyOnWrite<std::map<std::string, std::string, std::less<>>> hashed;
  CopyOnWrite<std::map<std::string, uint32_t, std::less<>>> hits;
  CopyOnWrite<std::map<char, ResourceLimit>> resource_limits;  // By ulimit's letter.
  MemoryCharge charge;  // For aliases, the directory stack and `hashed`.
};

}  // namespace shunt::shell
