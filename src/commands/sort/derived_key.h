#pragma once

#include <string>
#include <string_view>

#include "commands/sort/keys.h"

namespace shunt::commands::sort {

// Bytes whose plain order is the order of `key`, which is not of the kind 'n'.
std::string DeriveKey(const Key& key, std::string_view text, const std::string& salt);

}  // namespace shunt::commands::sort
