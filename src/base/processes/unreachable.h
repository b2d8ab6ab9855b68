#pragma once

// What is thrown when a runtime or a worker cannot be reached.

#include <string>

namespace shunt {

// A runtime or a worker could not be reached or broke down. The command fails with status 125,
// which for a runtime comes with "shunt: runtime NAME: CAUSE".
struct Unreachable {
  std::string cause;
};

}  // namespace shunt
