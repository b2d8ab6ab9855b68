#include "net/address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::net {
namespace {

constexpr std::size_t kV4Offset = 12;
constexpr int kV4Bits = 96;

struct Range {
  Range(const char* start, int own_bits)
      : network(*IpAddress::Parse(start)), bits(own_bits + (network.is_v4() ? kV4Bits : 0)) {}
  bool Holds(const IpAddress& address) const { return address.IsWithin(network, bits); }

  IpAddress network;
  int bits;
};

bool IsLabel(std::string_view label) {
  constexpr std::size_t kLongest = 63;
  const auto fits = [](char c) { return IsAlnum(c) || c == '-' || c == '_'; };
  return !label.empty() && label.size() <= kLongest && std::ranges::all_of(label, fits);
}

}  // namespace

std::optional<IpAddress> IpAddress::Parse(std::string_view text) {
  const auto fits = [](char c) { return IsAlnum(c) || c == '.' || c == ':'; };
  if (!std::ranges::all_of(text, fits)) return std::nullopt;
  const std::string whole(text);
  if (in_addr old{}; inet_aton(whole.c_str(), &old) != 0) return OfV4(ntohl(old.s_addr));
  IpAddress address;
  if (inet_pton(AF_INET6, whole.c_str(), address.bytes_.data()) != 1) return std::nullopt;
  return address;
}

IpAddress IpAddress::OfV4(std::uint32_t number) {
  IpAddress address;
  address.bytes_[kV4Offset - 2] = address.bytes_[kV4Offset - 1] = 0xff;
  number = htonl(number);
  std::memcpy(&address.bytes_[kV4Offset], &number, sizeof number);
  return address;
}

IpAddress IpAddress::OfSocketName(std::string_view name) {
  sockaddr_in6 full{};
  std::memcpy(&full, name.data(), std::min(name.size(), sizeof full));
  if (full.sin6_family == AF_INET) {
    sockaddr_in old{};
    std::memcpy(&old, &full, sizeof old);
    return OfV4(ntohl(old.sin_addr.s_addr));
  }
  IpAddress address;
  std::memcpy(address.bytes_.data(), &full.sin6_addr, address.bytes_.size());
  return address;
}

bool IpAddress::is_v4() const { return IsWithin(OfV4(0), kV4Bits); }

std::uint32_t IpAddress::v4() const {
  std::uint32_t number = 0;
  std::memcpy(&number, &bytes_[kV4Offset], sizeof number);
  return ntohl(number);
}

bool IpAddress::IsLoopback() const {
  if (is_v4()) return v4() == 0 || v4() >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  return IsWithin(IpAddress(), 127);
}

bool IpAddress::IsPublic() const {
  static const auto kOthers = std::to_array<Range>({
      {"0.0.0.0", 8},
      {"10.0.0.0", 8},
      {"100.64.0.0", 10},
      {"127.0.0.0", 8},
      {"169.254.0.0", 16},
      {"172.16.0.0", 12},
      {"192.0.0.0", 24},
      {"192.168.0.0", 16},
      {"198.18.0.0", 15},
      {"224.0.0.0", 3},
      {"::", 8},
      {"2001::", 32},
      {"fc00::", 6},
      {"168.63.129.16", 32},  // Azure's agent, which only its machines reach.
  });
  const IpAddress inner = Unwrapped();
  return std::ranges::none_of(kOthers, [&](const Range& range) {
    return range.network.is_v4() == inner.is_v4() && range.Holds(inner);
  });
}

IpAddress IpAddress::Unwrapped() const {
  static const Range kNat64("64:ff9b::", kV4Bits);
  static const Range kSixToFour("2002::", 16);
  if (kNat64.Holds(*this) || (IsWithin(IpAddress(), kV4Bits) && !IsLoopback())) return OfV4(v4());
  if (!kSixToFour.Holds(*this)) return *this;
  IpAddress inner = OfV4(0);
  std::copy_n(&bytes_[2], 4, &inner.bytes_[kV4Offset]);
  return inner;
}

bool IpAddress::IsWithin(const IpAddress& network, int bits) const {
  for (std::size_t i = 0; bits > 0; ++i, bits -= 8) {
    if ((bytes_[i] ^ network.bytes_[i]) >> std::max(8 - bits, 0) != 0) return false;
  }
  return true;
}

std::string IpAddress::Text() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(is_v4() ? AF_INET : AF_INET6, &bytes_[is_v4() ? kV4Offset : 0], text.data(),
                   text.size());
}

std::string IpAddress::SocketName(std::uint16_t port) const {
  const auto bytes_of = [](const auto& name) {
    return std::string(reinterpret_cast<const char*>(&name), sizeof name);
  };
  if (is_v4()) return bytes_of(sockaddr_in{AF_INET, htons(port), {htonl(v4())}});
  sockaddr_in6 name{AF_INET6, htons(port)};
  std::memcpy(&name.sin6_addr, bytes_.data(), bytes_.size());
  return bytes_of(name);
}

Expected<Host> Host::Parse(std::string_view text) {
  constexpr std::size_t kLongest = 253;
  std::string_view bare = text;
  if (bare.starts_with('[') && bare.ends_with(']')) bare = bare.substr(1, bare.size() - 2);
  if (bare.ends_with('.')) bare.remove_suffix(1);
  if (const std::optional<IpAddress> address = IpAddress::Parse(bare)) return Of(*address);
  const std::vector<std::string_view> labels = Split(bare, '.');
  if (bare.size() > kLongest || !std::ranges::all_of(labels, IsLabel) ||
      std::ranges::all_of(labels.back(), IsDigit))
    return Fail(EINVAL, fmt::format("'{:.260}' is not a host's name or address", text));
  return Host{ToLower(bare)};
}

Host Host::Of(const IpAddress& address) {
  if (address == IpAddress::OfV4(0)) return Of(IpAddress::Loopback());
  if (address == IpAddress()) return Of(*IpAddress::Parse("::1"));
  return {address.Text(), address};
}

bool Host::IsLoopback() const {
  return address ? address->IsLoopback() : name == "localhost" || name.ends_with(".localhost");
}

std::string Endpoint::Text() const {
  return host.name.contains(':') ? fmt::format("[{}]:{}", host.name, port)
                                 : fmt::format("{}:{}", host.name, port);
}

std::pair<std::string_view, std::string_view> SplitPort(std::string_view authority) {
  const std::size_t colon = authority.rfind(':');
  const bool has_port = colon != std::string_view::npos && colon > 0 &&
                        (authority.find(':') == colon || authority[colon - 1] == ']');
  if (!has_port) return {authority, {}};
  return {authority.substr(0, colon), authority.substr(colon + 1)};
}

}  // namespace shunt::net
