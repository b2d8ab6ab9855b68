#pragma once

// Hosts and addresses, each with one spelling, so that a rule cannot be passed by using another.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace shunt::net {

// An IPv4 address is kept as IPv6 maps it.
class IpAddress {
 public:
  // Any spelling that a resolver takes, such as 0x7f.1 or 2130706433.
  static std::optional<IpAddress> Parse(std::string_view text);
  static IpAddress OfV4(std::uint32_t number);
  // From the bytes of a sockaddr_in or a sockaddr_in6.
  static IpAddress OfSocketName(std::string_view name);
  static IpAddress Loopback() { return OfV4(0x7f000001); }

  bool operator==(const IpAddress&) const = default;

  bool is_v4() const;
  std::uint32_t v4() const;
  // Also the unspecified address, which leads to the same place.
  bool IsLoopback() const;
  // Not loopback, private, link-local, multicast or reserved.
  bool IsPublic() const;
  // The IPv4 address that a gateway would take out of it, or else itself.
  IpAddress Unwrapped() const;
  // `bits` counts all 128.
  bool IsWithin(const IpAddress& network, int bits) const;

  std::string Text() const;
  std::string SocketName(std::uint16_t port) const;

 private:
  std::array<std::uint8_t, 16> bytes_{};
};

struct Host {
  static Expected<Host> Parse(std::string_view text);
  static Host Of(const IpAddress& address);

  bool operator==(const Host& other) const { return name == other.name; }
  bool IsLoopback() const;

  std::string name;  // In lower case, with no last dot; or the text of the address.
  std::optional<IpAddress> address;
};

struct Endpoint {
  // As in a URL: "example.com:443", "[::1]:80".
  std::string Text() const;

  Host host;
  std::uint16_t port = 0;
};

// Splits "host:port" or "[address]:port". The second part is empty if there is no port.
std::pair<std::string_view, std::string_view> SplitPort(std::string_view authority);

}  // namespace shunt::net
