#pragma once

// The `network` and `secrets` of the workspace file.

#include <map>
#include <string>

#include "shunt/network.h"
#include "workspace/config/value.h"

namespace shunt::workspace::config {

NetworkRules ReadNetwork(const Value& value);
// No message quotes what may be a value.
std::map<std::string, Secret> ReadSecrets(const Value& value);

}  // namespace shunt::workspace::config
