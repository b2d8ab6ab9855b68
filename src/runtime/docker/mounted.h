#pragma once

#include <functional>

#include "runtime/docker/docker.h"
#include "runtime/docker/own_container.h"
#include "vfs/files.h"

namespace shunt::runtime::docker {

// `files: mount`. Calls `use` with a new container that has the top-level entries of `files` at
// their own paths, and removes it afterwards. Throws Unreachable.
void WithMountedContainer(const DockerOptions& options, const Files& files,
                          const std::function<void(const Container&)>& use);

}  // namespace shunt::runtime::docker
