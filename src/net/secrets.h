#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/scan.h"
#include "net/host_pattern.h"

namespace shunt::net {

// A value that only its hosts get to see. Sessions have a placeholder for it. Immutable.
struct HostedSecret {
  // The error never quotes the value.
  static Expected<HostedSecret> Make(const std::string& name, const std::string& value,
                                     std::span<const std::string> hosts);
  bool IsFor(const Endpoint& to) const;

  std::string name;
  std::string value;
  // It is the same in every run, so one that a session has stored keeps working.
  std::string placeholder;
  std::vector<HostPattern> hosts;
};

// Turns values back into placeholders, in what comes from a host. One task uses it at a time.
class Scrubber {
 public:
  // Also finds the value as JSON, a URL or base64 would spell it.
  void Add(const HostedSecret& secret);
  void Add(std::string hidden, std::string shown);
  bool empty() const { return swaps_.empty(); }

  std::string Whole(std::string_view text) const;
  // For a text that comes in pieces. What may be the start of a value is held back until the next
  // piece shows. An empty piece is the end. The result is valid until the next call.
  std::string_view Next(std::string_view piece);

 private:
  struct Swap {
    std::string hidden;
    std::string shown;
    Finder finder{hidden};
  };

  // Appends to `out` up to the end of the last value, and returns the rest.
  std::string_view SwapAll(std::string_view text, std::string& out) const;
  std::size_t LongestUnfinished(std::string_view text) const;

  std::vector<Swap> swaps_;  // The longest first.
  std::string held_;
  std::string joined_;
  std::string out_;
};

// A header's text with the value in place of the placeholder, also inside Basic credentials, which
// `scrubber` then learns.
std::string Reveal(const HostedSecret& secret, std::string_view header, Scrubber& scrubber);

}  // namespace shunt::net
