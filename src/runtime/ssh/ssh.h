#pragma once

#include <memory>
#include <string>

#include "runtime/remote/far_side.h"
#include "runtime/runtime.h"

namespace shunt::runtime {

struct SshOptions {
  std::string host;         // A destination, as ssh(1) takes it.
  std::string config_file;  // In place of the user's, if not empty.
};

std::shared_ptr<Runtime> MakeSsh(const SshOptions& options, remote::Options common);

}  // namespace shunt::runtime
