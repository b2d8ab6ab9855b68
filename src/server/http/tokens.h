#pragma once

// The secrets that authenticate a request. Any thread may call these.

#include <optional>
#include <string>
#include <string_view>

namespace shunt::server::http {

// 256 random bits, in hexadecimal.
std::string NewSecret();

// Its time depends on the lengths alone.
bool IsSameSecret(std::string_view a, std::string_view b);

// A session's token is WORKSPACE.SESSION.PROOF, so the server need keep only the workspace's
// secret.
struct SessionToken {
  // What a token claims. Nothing is checked yet.
  static std::optional<SessionToken> Parse(std::string_view token);
  std::string Sign(std::string_view secret) const;

  std::string workspace_id;
  std::string session_id;
};

}  // namespace shunt::server::http
