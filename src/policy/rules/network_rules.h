#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text/pattern.h"
#include "net/gate.h"
#include "net/host_pattern.h"
#include "shunt/network.h"
#include "shunt/results.h"

namespace shunt::policy {

Expected<void> CheckNetworkRule(const NetworkRule& rule);
// As "api.example.com (GET /repos/*)".
std::string DescribeRule(const NetworkRule& rule);

// The `network` of a workspace or of a profile. Immutable and thread-safe.
class HostRules {
 public:
  struct Verdict {
    bool allows() const { return !objection && !depends_on_request; }
    bool denies() const { return objection && objection->kind == Refusal::Kind::kDeny; }

    std::optional<Refusal> objection;  // A denial or an ask.
    bool depends_on_request = false;
    bool is_about_request = false;  // The ask's rule has methods or paths.
  };
  enum class Wildcards : bool { kCount, kDoNotCount };

  HostRules() = default;
  // An empty `profile` stands for the workspace.
  static Expected<HostRules> Compile(const NetworkRules& rules, const std::string& profile);

  // With no `request`, it judges the connection.
  Verdict Judge(const net::Endpoint& to, const net::RequestLine* request = nullptr,
                Wildcards wildcards = Wildcards::kCount) const;
  // Nothing if some port of the host might be reached.
  std::optional<Refusal> JudgeName(const net::Host& host) const;
  // For an address or another name of a connection. Its requests are not judged under that, so a
  // rule that spells it out counts whatever its methods and paths.
  std::optional<Refusal> FindDenial(const net::Endpoint& to) const;
  // Whether `allow` or `ask` spells the endpoint out.
  bool Gives(const net::Endpoint& to) const;

  bool lets_out() const { return !allow_.empty() || !ask_.empty(); }
  bool asks() const { return !ask_.empty(); }
  // The asks about a host that `allow` has too, with no methods or paths.
  std::vector<std::string> ListIdleAsks() const;
  bool denies_addresses() const;
  std::vector<std::string> ExactNames() const;

 private:
  struct Entry {
    bool is_conditional() const { return !written.methods.empty() || !paths.empty(); }
    // A path can be read in several ways. To allow it, all of them must match.
    bool Covers(const net::RequestLine& request, bool allows) const;

    NetworkRule written;
    net::HostPattern host;
    std::vector<Pattern> paths;
  };

  Refusal Object(Refusal::Kind kind, const Entry& entry, std::string_view subject) const;
  Refusal Unlisted(std::string_view subject, std::string_view addition) const;

  std::vector<Entry> allow_;
  std::vector<Entry> ask_;
  std::vector<Entry> deny_;
  bool allows_the_rest_ = false;
  std::string key_ = "network";
  std::string policy_ = "network";
};

// As messages and asks name it: "example.com:443", or "POST example.com:443/path".
std::string DescribeSubject(const net::Endpoint& to, const net::RequestLine* request);

}  // namespace shunt::policy
