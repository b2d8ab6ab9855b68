#pragma once

// Reaching the far side through a program of the host, such as ssh.

#include <string>
#include <vector>

#include "base/processes/host_program.h"
#include "runtime/remote/transport.h"

namespace shunt::runtime::remote {

// The program's stdin and stdout are the far script's. `subject` is as in "ssh to 'box'". Throws
// Unreachable.
std::unique_ptr<Transport> StartClient(const std::vector<std::string>& words, std::string subject);

}  // namespace shunt::runtime::remote
