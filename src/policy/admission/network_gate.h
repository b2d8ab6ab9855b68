#pragma once

#include <set>
#include <string>

#include "policy/admission/admission.h"

namespace shunt::policy {

// Admits the connections of one line and its jobs, by the workspace's rules, the profile's, and the
// hooks. Thread-safe. The admission must outlive it.
class NetworkGate final : public net::Gate {
 public:
  NetworkGate(Admission& admission, bool is_dry_run)
      : admission_(admission), is_dry_run_(is_dry_run) {}

  // What would stand in the way of a request. It looks nothing up, and notes nothing.
  std::optional<Refusal> Foresee(const net::Attempt& attempt, const net::RequestLine& request,
                                 bool hears_hooks, AskLedger::Use use);

  bool is_open() const override { return profile().network.lets_out(); }
  bool LeavesSession(const net::Endpoint& to) const override;
  bool MayUseSecret(std::string_view name) const override {
    return !profile().rules.HidesVariable(name);
  }
  std::vector<std::string> KnownNames() const override;

  Expected<void> AdmitName(const net::Attempt& attempt) override;
  Expected<net::Permit> AdmitConnection(const net::Attempt& attempt) override;
  Expected<void> AdmitMention(const net::Attempt& attempt) override;
  Expected<void> AdmitRequest(const net::Attempt& attempt,
                              const net::RequestLine& request) override;
  Expected<std::vector<net::IpAddress>> AdmitAddresses(
      const net::Attempt& attempt, std::span<const net::IpAddress> addresses) override;
  bool JudgesAddressesOf(const net::Endpoint& to) const override;
  Error Refuse(const net::Attempt& attempt, std::string reason) override;
  void NoteConnected(const net::Attempt& attempt, const net::IpAddress& peer) override;

 private:
  struct Finding {
    Judgment judgment;
    bool depends_on_request = false;
    bool asks_about_request = false;
  };

  const CompiledProfile& profile() const { return admission_.profile(); }
  Finding Judge(const net::Endpoint& to, const net::RequestLine* request) const;
  Finding JudgeConnection(const net::Attempt& attempt, bool hears_hooks);
  std::optional<Refusal> FindDenial(const net::Endpoint& to) const;
  std::optional<Refusal> JudgeAddress(const net::Endpoint& named,
                                      const net::IpAddress& address) const;
  std::optional<Refusal> Settle(const net::Attempt& attempt, const net::RequestLine* request,
                                const Finding& finding, AskLedger::Use use);
  Expected<void> Conclude(const net::Attempt& attempt, const net::RequestLine* request,
                          const std::optional<Refusal>& refusal);

  Admission& admission_;
  const bool is_dry_run_;
  // One approval lasts for the line. Connections that come at once must not each ask for it.
  TaskMutex asking_;
  std::set<std::string> approved_;
};

}  // namespace shunt::policy
