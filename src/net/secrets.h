#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "net/host_pattern.h"
#include "net/scrubber.h"

namespace shunt::net {

// A value that only its hosts get to see. Sessions have a placeholder for it. Immutable.
struct HostedSecret {
  // The error never quotes the value.
  static Expected<HostedSecret> Make(const std::string& name, const std::string& value,
                                     std::span<const std::string> hosts);
  bool IsFor(const Endpoint& to) const;
  // The same, but `localhost` and its addresses are different hosts.
  bool IsForExactly(const Endpoint& to) const;
  // Has `scrubber` find the value, also inside base64.
  void Teach(Scrubber& scrubber) const;

  std::string name;
  std::string value;
  // It is the same in every run, so one that a session has stored keeps working.
  std::string placeholder;
  std::vector<HostPattern> hosts;
};

// A header's text with the value in place of the placeholder, also inside Basic credentials, which
// `scrubber` then learns.
std::string Reveal(const HostedSecret& secret, std::string_view header, Scrubber& scrubber);

}  // namespace shunt::net
