#pragma once

// The secrets that authenticate a request. Any thread may call these.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace shunt::server::http {

// 256 random bits, in hexadecimal.
std::string NewSecret();

// Its time depends on the lengths alone.
bool IsSameSecret(std::string_view a, std::string_view b);

// In hexadecimal.
std::string Sha256(std::string_view text);

// A session's token is WORKSPACE.SESSION.PROOF, so the server need keep only the workspace's
// secret. Unless both are 0, ~GENERATION~EXPIRY follows the session.
struct SessionToken {
  // What a token claims. Nothing is checked yet.
  static std::optional<SessionToken> Parse(std::string_view token);
  std::string Sign(std::string_view secret) const;

  std::string workspace_id;
  std::string session_id;
  std::int64_t generation = 0;  // Revoking a session's tokens starts the next.
  std::int64_t expires_at = 0;  // In milliseconds since the Unix epoch.
};

// A named token is shunt_ID_SECRET.
std::string NamedTokenText(std::string_view id, std::string_view secret);
std::optional<std::string> IdOfNamedToken(std::string_view token);

}  // namespace shunt::server::http
