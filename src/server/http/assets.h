#pragma once

#include <string_view>

namespace shunt::server::http {

// A file of assets/, which the build puts into the program.
std::string_view Asset(std::string_view name);

}  // namespace shunt::server::http
