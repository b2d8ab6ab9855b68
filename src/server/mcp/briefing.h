#pragma once

#include <string>

#include "shunt/session.h"

namespace shunt::server::mcp {

// The description of the shell tool.
std::string BriefModel(const SessionDescription& session);

}  // namespace shunt::server::mcp
