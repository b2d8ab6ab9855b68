#pragma once

#include <string>

#include "shunt/error.h"

namespace shunt::cli {

// Sets this process's variables from lines of NAME=VALUE. No other thread may be running. An error
// never shows a value.
Expected<void> LoadEnvFile(const std::string& path);

}  // namespace shunt::cli
