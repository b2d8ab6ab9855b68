#pragma once

// Starting one of the user's own programs, such as ssh or rclone.

#include <string>
#include <vector>

#include "base/processes/child.h"

namespace shunt {

// All of this process's, as NAME=VALUE.
std::vector<std::string> HostVariables();

// The program is found on the host's PATH, and gets the host's variables. Words such as NAME=VALUE
// may come before its name.
Child::Options OnHost(const std::vector<std::string>& words);

// What it wrote to stderr, on one line.
std::string ComplaintOf(const ChildExit& exit);

}  // namespace shunt
