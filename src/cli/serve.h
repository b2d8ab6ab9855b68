#pragma once

#include "server/http/options.h"

namespace shunt::cli {

// `shunt serve`. Returns the exit status.
int ServeHttp(server::http::Options options);

// `shunt migrate`.
int MigrateState(const std::string& from, const std::string& to);

}  // namespace shunt::cli
