#pragma once

#include <span>
#include <string>
#include <vector>

#include "vfs/overlay/overlay.h"

namespace shunt::workspace {

// What `changes`, which lie in the git directory `git`, come to: a line for each ref that moves and
// for each new commit.
std::vector<std::string> DescribeGitChanges(Overlay& overlay, const std::string& git,
                                            std::span<const OverlayChange* const> changes);

}  // namespace shunt::workspace
