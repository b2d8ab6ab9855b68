#include "server/http/tokens.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "base/formats/digest.h"

namespace shunt::server::http {
namespace {

std::string Sha256(std::string_view text) {
  Expected<Digest> digest = Digest::Start("SHA256");
  if (!digest) throw std::runtime_error(digest.error().Message());
  digest->Add(text);
  return digest->Finish();
}

}  // namespace

std::string NewSecret() {
  std::array<std::uint8_t, 32> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0)
    throw std::system_error(errno, std::generic_category());
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

bool IsSameSecret(std::string_view a, std::string_view b) {
  const std::string first = Sha256(a);
  const std::string second = Sha256(b);
  volatile int difference = 0;
  for (std::size_t i = 0; i < first.size(); ++i) difference = difference | (first[i] ^ second[i]);
  return difference == 0;
}

std::optional<SessionToken> SessionToken::Parse(std::string_view token) {
  const std::size_t first = token.find('.');
  const std::size_t last = token.rfind('.');
  if (first == last) return std::nullopt;
  return SessionToken{std::string(token.substr(0, first)),
                      std::string(token.substr(first + 1, last - first - 1))};
}

std::string SessionToken::Sign(std::string_view secret) const {
  const std::string claim = workspace_id + '.' + session_id;
  // Two rounds, since anyone could extend the text behind one.
  return claim + '.' + Sha256(std::string(secret) + Sha256(std::string(secret) + claim));
}

}  // namespace shunt::server::http
