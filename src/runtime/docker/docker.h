#pragma once

#include <memory>
#include <string>

#include "runtime/remote/far_side.h"
#include "runtime/runtime.h"

namespace shunt::runtime {

struct DockerOptions {
  std::string container;  // One that runs already. Either this or `image` is empty.
  std::string image;
  std::string network;            // For a container from `image`.
  bool mounts_workspace = false;  // Likewise.
  std::string host;  // As DOCKER_HOST has it. Empty for that variable, else the usual socket.
};

}  // namespace shunt::runtime
