#include "net/host_pattern.h"

#include <algorithm>

#include "base/text/text.h"

namespace shunt::net {
namespace {

// A program cannot tell these apart: it connects to an address whichever it was given.
bool IsUsualLoopback(const Host& host) {
  return host.name == "localhost" || host.name == "127.0.0.1" || host.name == "::1";
}

}  // namespace

Expected<HostPattern> HostPattern::Parse(std::string_view text, Ports ports) {
  if (text.contains("://"))
    return Fail("'{}' is a URL; give only its host, and any path under `paths`", text);
  if (std::ranges::any_of(text, [](unsigned char c) { return c > '~'; }))
    return Fail("'{}' is not ASCII; give the name's xn-- form", text);
  HostPattern pattern;
  const auto [hosts, port] = SplitPort(text);
  SHUNT_TRY(pattern.ReadHosts(hosts));
  if (hosts.size() == text.size()) {
    pattern.ports_ = ports;
  } else if (port != "*" && (pattern.port_ = ParseInteger<std::uint16_t>(port)).value_or(0) == 0) {
    return Fail("'{}' has no port from 1 to 65535, or '*', after its colon", text);
  }
  return pattern;
}

Expected<void> HostPattern::ReadHosts(std::string_view text) {
  if (text == "*") {
    kind_ = Kind::kAny;
    return {};
  }
  if (text.starts_with("*.")) {
    kind_ = Kind::kBelow;
    host_ = SHUNT_TRY(Host::Parse(text.substr(2)));
    if (host_.address)
      return Fail("'{}' is no name; write a range of addresses as 10.0.0.0/8", text);
    return {};
  }
  if (text.contains('*'))
    return Fail("in '{}', a '*' can only stand alone or before the first dot", text);
  if (!text.contains('/')) {
    host_ = SHUNT_TRY(Host::Parse(text));
    return {};
  }
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const std::string_view start = text.substr(0, text.find('/'));
  const std::optional<IpAddress> network = IpAddress::Parse(start);
  const auto bits = ParseInteger<std::uint8_t>(text.substr(start.size() + 1));
  if (!network || !bits) return Fail("'{}' is not a host; give a path under `paths`", text);
  kind_ = Kind::kRange;
  host_ = {std::string(start), network};
  bits_ = *bits + (start.contains(':') ? 0 : 96);
  if (bits_ > 128) return Fail("'{}' has more bits than an address", text);
  constexpr int kFewestPrivateBits = 7;
  is_private_ = !network->IsPublic() && *bits >= kFewestPrivateBits;
  return {};
}

bool HostPattern::IsOtherNameOf(const Host& host) const {
  return kind_ == Kind::kOne && host != host_ && IsUsualLoopback(host) && IsUsualLoopback(host_);
}

bool HostPattern::Matches(const Host& host) const {
  switch (kind_) {
    case Kind::kAny: return true;
    case Kind::kBelow: return !host.address && host.name.ends_with('.' + host_.name);
    case Kind::kRange:
      return host.address && (host.address->IsWithin(*host_.address, bits_) ||
                              host.address->Unwrapped().IsWithin(*host_.address, bits_));
    case Kind::kOne: break;
  }
  return host == host_ || IsOtherNameOf(host) ||
         (host.address && host.address->Unwrapped() == host_.address);
}

bool HostPattern::Matches(const Endpoint& endpoint) const {
  const bool has_port =
      port_ ? *port_ == endpoint.port : ports_ == Ports::kAll || IsWebPort(endpoint.port);
  return has_port && Matches(endpoint.host);
}

}  // namespace shunt::net
