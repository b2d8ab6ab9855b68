#pragma once

#include <string>

#include "shunt/session.h"

namespace shunt::mcp {

// The description of the shell tool.
std::string BriefModel(const SessionDescription& session);

}  // namespace shunt::mcp
