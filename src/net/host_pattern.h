#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "net/address.h"

namespace shunt::net {

// A name, "*.name", "*", an address or a range of them; perhaps with ":PORT" or ":*". Immutable.
class HostPattern {
 public:
  // What a pattern without a port covers.
  enum class Ports : bool { kWeb, kAll };

  static Expected<HostPattern> Parse(std::string_view text, Ports ports);

  bool Matches(const Host& host) const;
  bool Matches(const Endpoint& endpoint) const;
  // Whether it matches only because `localhost` and its addresses count as one.
  bool IsOtherNameOf(const Host& host) const;
  // Whether it spells out what it matches, as a rule must to reach a private address.
  bool is_exact() const { return kind_ == Kind::kOne || (kind_ == Kind::kRange && is_private_); }
  bool is_for_addresses() const { return host_.address.has_value(); }
  bool covers_all_ports() const { return !port_ && ports_ == Ports::kAll; }
  const std::string& name() const { return host_.name; }

 private:
  enum class Kind : std::uint8_t { kOne, kBelow, kAny, kRange };

  Expected<void> ReadHosts(std::string_view text);

  Kind kind_ = Kind::kOne;
  Host host_;
  int bits_ = 0;
  bool is_private_ = false;
  std::optional<std::uint16_t> port_;
  Ports ports_ = Ports::kAll;
};

constexpr bool IsWebPort(std::uint16_t port) { return port == 80 || port == 443; }

}  // namespace shunt::net
