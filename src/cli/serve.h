#pragma once

#include "server/http/options.h"

namespace shunt::cli {

// `shunt serve`. Returns the exit status.
int ServeHttp(const server::http::Options& options);

}  // namespace shunt::cli
