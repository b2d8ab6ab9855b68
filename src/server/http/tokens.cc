#include "server/http/tokens.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "base/formats/digest.h"
#include "base/text/text.h"
#include "server/state/workspace_record.h"

namespace shunt::server::http {
namespace {

constexpr std::string_view kNamedPrefix = "shunt_";

}  // namespace

std::string Sha256(std::string_view text) {
  Expected<Digest> digest = Digest::Start("SHA256");
  if (!digest) throw std::runtime_error(digest.error().Message());
  digest->Add(text);
  return digest->Finish();
}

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
  const std::vector<std::string_view> terms = Split(token.substr(first + 1, last - first - 1), '~');
  if (terms.empty() || !IsWorkspaceId(token.substr(0, first))) return std::nullopt;
  SessionToken claimed{std::string(token.substr(0, first)), std::string(terms.front())};
  if (terms.size() == 3) {
    claimed.generation = ParseInteger<std::int64_t>(terms[1]).value_or(0);
    claimed.expires_at = ParseInteger<std::int64_t>(terms[2]).value_or(0);
  }
  return claimed;
}

std::string NamedTokenText(std::string_view id, std::string_view secret) {
  return fmt::format("{}{}_{}", kNamedPrefix, id, secret);
}

std::optional<std::string> IdOfNamedToken(std::string_view token) {
  if (!token.starts_with(kNamedPrefix)) return std::nullopt;
  token.remove_prefix(kNamedPrefix.size());
  const std::string_view id = token.substr(0, token.find('_'));
  return IsWorkspaceId(id) ? std::optional(std::string(id)) : std::nullopt;
}

std::string SessionToken::Sign(std::string_view secret) const {
  std::string claim = workspace_id + '.' + session_id;
  if (generation != 0 || expires_at != 0) claim += fmt::format("~{}~{}", generation, expires_at);
  // Two rounds, since anyone could extend the text behind one.
  return claim + '.' + Sha256(std::string(secret) + Sha256(std::string(secret) + claim));
}

}  // namespace shunt::server::http
