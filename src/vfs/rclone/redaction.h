#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace shunt::rclone {

// One of rclone's messages, without what may be a credential: the options in `remote`, the secret
// values of `remotes`, which is its whole configuration, and the user and query of any URL.
std::string Redact(std::string message, std::string_view remote, const nlohmann::json& remotes);

}  // namespace shunt::rclone
