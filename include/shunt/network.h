#pragma once

// Which hosts a session may reach, and the secrets that they get. docs/network.md has the patterns.

#include <optional>
#include <string>
#include <vector>

namespace [[gnu::visibility("default")]] shunt {

// With `methods` or `paths`, it covers only such HTTP requests.
struct NetworkRule {
  std::string host;
  std::vector<std::string> methods;
  std::vector<std::string> paths;
  std::string reason;  // Of an ask or a denial. By default it names the host and the key.
};

// `deny` beats `allow`, and `allow` beats `ask`.
struct NetworkRules {
  // With no list, a workspace allows nothing, and a profile all that its workspace does.
  std::optional<std::vector<NetworkRule>> allow;
  std::vector<NetworkRule> ask;
  std::vector<NetworkRule> deny;
};

// Sessions get a placeholder, which becomes `value` in the headers of a request to one of `hosts`.
struct Secret {
  std::string value;
  std::vector<std::string> hosts;
};

}  // namespace shunt
