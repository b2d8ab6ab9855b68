#pragma once

// How programs look names up. They get an address that stands for the name, which is really looked
// up only once a connection to it has been admitted.

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "net/address.h"

namespace shunt::net {

// A session's stand-in addresses, from a range that no network uses. Thread-safe.
class StandIns {
 public:
  IpAddress AddressOf(const Host& host);
  // The name behind a stand-in, or else the address itself.
  Host HostAt(const IpAddress& address);

 private:
  std::mutex mutex_;
  std::map<std::string, std::uint32_t> numbers_;
  std::map<std::uint32_t, std::string> names_;
  std::uint32_t given_ = 0;
};

// The answer to one DNS message, or nothing if it is none. `find` gives a name's IPv4 address.
std::string AnswerDnsQuery(std::string_view query,
                           const std::function<std::optional<IpAddress>(const Host&)>& find);

}  // namespace shunt::net
