#pragma once

#include "server/http/options.h"

namespace shunt::cli {

// `shunt serve`. Returns the exit status.
int ServeHttp(server::http::Options options);

}  // namespace shunt::cli
