#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "net/address.h"
#include "net/tls/trust.h"

namespace shunt::net {

enum class Scheme : std::uint8_t { kHttp, kHttps, kOther };

struct Proxy {
  Endpoint endpoint;
  std::string authorization;  // For Proxy-Authorization. It may be empty.
};

// How the host itself reaches the network: its proxies and certificates, as its variables named
// them when this was made. Thread-safe.
class HostSettings {
 public:
  HostSettings();

  bool HasProxyFor(const Endpoint& to, Scheme scheme) const;
  // An error names the variable, and never its text, which may hold a password.
  Expected<Proxy> ProxyFor(Scheme scheme) const;
  Trust& trust() const;

 private:
  std::string http_proxy_;
  std::string https_proxy_;
  std::string no_proxy_;
  std::vector<std::string> trust_sources_ = Trust::FindSources();
  mutable std::once_flag trust_is_read_;
  mutable std::shared_ptr<Trust> trust_;
};

}  // namespace shunt::net
