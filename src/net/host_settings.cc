#include "net/host_settings.h"

#include <algorithm>
#include <cstdlib>

#include "base/http/connection.h"
#include "base/text/base_encoding.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "net/host_pattern.h"

namespace shunt::net {
namespace {

std::string FirstOf(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const char* const value = std::getenv(variable); value != nullptr && *value != '\0')
      return value;
  }
  return {};
}

// A name covers those below it too.
bool IsExempt(std::string_view entry, const Endpoint& to) {
  entry.remove_prefix(entry.starts_with("*.") ? 2 : entry.starts_with('.') ? 1 : 0);
  return std::ranges::any_of(
      std::array{std::string(entry), "*." + std::string(entry)}, [&](const std::string& text) {
        const Expected<HostPattern> pattern = HostPattern::Parse(text, HostPattern::Ports::kAll);
        return pattern && pattern->Matches(to);
      });
}

}  // namespace

HostSettings::HostSettings()
    : http_proxy_(FirstOf({"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"})),
      https_proxy_(FirstOf({"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"})),
      no_proxy_(FirstOf({"no_proxy", "NO_PROXY"})) {}

bool HostSettings::HasProxyFor(const Endpoint& to, Scheme scheme) const {
  if (scheme == Scheme::kOther || (scheme == Scheme::kHttp ? http_proxy_ : https_proxy_).empty())
    return false;
  return std::ranges::none_of(Split(no_proxy_, ','), [&](std::string_view entry) {
    return IsExempt(TrimSpace(entry), to);
  });
}

Expected<Proxy> HostSettings::ProxyFor(Scheme scheme) const {
  constexpr std::string_view kPrefix = "http://";
  const bool is_plain = scheme == Scheme::kHttp;
  std::string_view url = is_plain ? http_proxy_ : https_proxy_;
  const auto unusable =
      Fail(EPROTONOSUPPORT,
           fmt::format("the host's {} must have the form http://[USER:PASSWORD@]HOST:PORT",
                       is_plain ? "http_proxy" : "https_proxy"));
  if (ToLower(url).starts_with(kPrefix)) url.remove_prefix(kPrefix.size());
  if (url.contains("://")) return unusable;
  Proxy proxy;
  if (const std::size_t at = url.rfind('@'); at != std::string_view::npos) {
    proxy.authorization = "Basic " + EncodeBase64(http::PercentDecode(url.substr(0, at)));
    url.remove_prefix(at + 1);
  }
  const auto [name, port] = SplitPort(url.substr(0, url.find('/')));
  const Expected<Host> host = Host::Parse(name);
  const auto number = ParseInteger<std::uint16_t>(port.empty() ? "80" : port);
  if (!host || !number) return unusable;
  proxy.endpoint = {*host, *number};
  return proxy;
}

Trust& HostSettings::trust() const {
  std::call_once(trust_is_read_, [this] { trust_ = Trust::Of(trust_sources_); });
  return *trust_;
}

}  // namespace shunt::net
