#pragma once

// Reaching the far side through a program of the host, such as ssh.

#include <string>
#include <vector>

#include "base/processes/child.h"
#include "runtime/remote/transport.h"

namespace shunt::runtime::remote {

// For the host's own program, which is found on its PATH and gets its variables. Words such as
// NAME=VALUE may come before its name.
Child::Options OnHost(const std::vector<std::string>& words);

// What it wrote to stderr, on one line.
std::string ComplaintOf(const ChildExit& exit);

// The program's stdin and stdout are the far script's. `subject` is as in "ssh to 'box'". Throws
// Unreachable.
std::unique_ptr<Transport> StartClient(const std::vector<std::string>& words, std::string subject);

}  // namespace shunt::runtime::remote
