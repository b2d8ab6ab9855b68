#pragma once

#include <optional>
#include <string>

#include "server/json.h"
#include "shunt/error.h"

namespace shunt::cli {

// A GET, or with a body a POST, to a running `shunt serve`.
Expected<server::Json> CallServer(const std::string& url, const std::string& token,
                                  const std::optional<server::Json>& body = {});

}  // namespace shunt::cli
