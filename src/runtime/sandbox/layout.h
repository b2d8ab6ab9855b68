#pragma once

#include <string>
#include <vector>

#include "runtime/fuse/server.h"
#include "runtime/sandbox/sandbox.h"

namespace shunt::runtime::sandbox {

// What a sandbox holds, and how to ask the worker and bubblewrap for it.
struct Layout {
  std::vector<std::string> worker_argv;
  std::vector<fuse::Shadow> shadows;
};

// Under the current limits. Throws Unreachable if a program that it needs is missing.
Layout PlanLayout(const SandboxOptions& options, const std::string& worker);

// The exported variables as NAME=VALUE, and those that real programs cannot do without.
std::vector<std::string> PlanVariables(const SandboxOptions& options, const Environment& env);

}  // namespace shunt::runtime::sandbox
