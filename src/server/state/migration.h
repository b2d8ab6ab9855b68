#pragma once

#include <cstddef>
#include <string>

#include "server/state/server_store.h"

namespace shunt::server {

// Copies every workspace and token, and returns how many workspaces those were. `from` keeps its
// own. After a failure, which throws std::exception, `to` holds none of them.
std::size_t Migrate(const std::string& from, const std::string& to, const Warn& warn);

}  // namespace shunt::server
