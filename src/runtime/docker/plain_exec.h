#pragma once

#include <string>
#include <vector>

#include "runtime/docker/container.h"
#include "runtime/remote/far_side.h"

// Where the helper cannot run, each command is an exec of its own. Failures throw Unreachable.

namespace shunt::runtime::docker {

int RunByExec(const Container& container, const remote::FarSide& far_side, Context& ctx,
              const std::vector<std::string>& argv);

void RequireWorking(const Container& container);
// The engine goes on calling a dead container running for a moment, so this tries it out.
void RequireSurvived(const Container& container);

}  // namespace shunt::runtime::docker
