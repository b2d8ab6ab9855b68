#pragma once

#include <sys/types.h>

#include <span>
#include <string>
#include <vector>

#include "base/result.h"

namespace shunt {

// Starts the program at argv[0] in a new session, with every signal at its default. It gets `fds`
// as its descriptors from 0 upwards, and no others. Each of them must be above all those numbers.
Expected<pid_t> Spawn(const std::vector<std::string>& argv, const std::vector<std::string>& env,
                      std::span<const int> fds);

}  // namespace shunt
