#include "policy/admission/network_gate.h"

#include <algorithm>

namespace shunt::policy {
namespace {

using Wildcards = HostRules::Wildcards;

bool IsPrivate(const net::Host& host) {
  return host.address ? !host.address->IsPublic() : host.IsLoopback();
}

bool OnlyReads(const net::RequestLine& request) {
  return !request.has_body &&
         (request.method == "GET" || request.method == "HEAD" || request.method == "OPTIONS");
}

}  // namespace

bool NetworkGate::LeavesSession(const net::Endpoint& to) const {
  return !to.host.IsLoopback() || profile().network.Gives(to);
}

std::vector<std::string> NetworkGate::KnownNames() const {
  std::vector<std::string> names = profile().network.ExactNames();
  std::erase_if(names, [&](const std::string& name) {
    return profile().network.JudgeName({name}) ||
           (profile().own_network && profile().own_network->JudgeName({name}));
  });
  return names;
}

NetworkGate::Finding NetworkGate::Judge(const net::Endpoint& to,
                                        const net::RequestLine* request) const {
  Finding finding{.depends_on_request = is_dry_run_};
  const auto add = [&](const HostRules::Verdict& verdict) {
    if (verdict.objection) finding.judgment.Add(*verdict.objection);
    finding.depends_on_request |= verdict.depends_on_request;
    finding.asks_about_request |= verdict.is_about_request;
  };
  add(profile().network.Judge(to, request,
                              IsPrivate(to.host) ? Wildcards::kDoNotCount : Wildcards::kCount));
  if (profile().own_network) add(profile().own_network->Judge(to, request));
  if (is_dry_run_ && request != nullptr && !OnlyReads(*request)) {
    finding.judgment.Add({Refusal::Kind::kDeny,
                          "a dry run cannot take back " + DescribeSubject(to, request), "dry run"});
  }
  return finding;
}

NetworkGate::Finding NetworkGate::JudgeConnection(const net::Attempt& attempt, bool hears_hooks) {
  Finding finding = Judge(attempt.to, nullptr);
  // The rules then ask with the request, so that nobody approves what is then denied.
  if (finding.depends_on_request) finding.judgment.asks.clear();
  if (hears_hooks) admission_.HearNetworkHooks(attempt, finding.judgment);
  return finding;
}

std::optional<Refusal> NetworkGate::Settle(const net::Attempt& attempt,
                                           const net::RequestLine* request, const Finding& finding,
                                           AskLedger::Use use) {
  const std::vector<Refusal>& asks = finding.judgment.asks;
  if (finding.judgment.refusal || asks.empty()) return finding.judgment.refusal;
  if (use == AskLedger::Use::kAssume) return asks.front();
  std::array<std::string, 2> words{"connect", attempt.to.Text()};
  if (finding.asks_about_request && !request->method.empty())
    words = {std::string(request->method), words[1].append(request->path)};
  std::string key = words[0] + ' ' + words[1];
  for (const Refusal& ask : asks) key += ask.policy + ask.reason;
  const std::lock_guard lock(asking_);
  if (approved_.contains(key)) return std::nullopt;
  std::optional<Refusal> refusal = admission_.Settle(asks, {attempt.command, words}, use);
  if (!refusal && use == AskLedger::Use::kSpend) approved_.insert(std::move(key));
  return refusal;
}

Expected<void> NetworkGate::Conclude(const net::Attempt& attempt, const net::RequestLine* request,
                                     const std::optional<Refusal>& refusal) {
  if (AuditListener* listener = admission_.listener();
      listener != nullptr && (refusal || request != nullptr))
    listener->OnConnection({.attempt = attempt, .request = request, .refusal = refusal});
  if (!admission_.Conclude(attempt.command, refusal)) return {};
  return Fail(net::kRefused, "policy denied: " + refusal->reason);
}

std::optional<Refusal> NetworkGate::Foresee(const net::Attempt& attempt,
                                            const net::RequestLine& request, bool hears_hooks,
                                            AskLedger::Use use) {
  if (!LeavesSession(attempt.to)) return std::nullopt;
  const Finding connection = JudgeConnection(attempt, hears_hooks);
  std::optional<Refusal> refusal = Settle(attempt, nullptr, connection, use);
  if (refusal || !connection.depends_on_request) return refusal;
  return Settle(attempt, &request, Judge(attempt.to, &request), use);
}

Expected<void> NetworkGate::AdmitName(const net::Attempt& attempt) {
  std::optional<Refusal> refusal = profile().network.JudgeName(attempt.to.host);
  if (!refusal && profile().own_network)
    refusal = profile().own_network->JudgeName(attempt.to.host);
  return Conclude(attempt, nullptr, refusal);
}

Expected<net::Permit> NetworkGate::AdmitConnection(const net::Attempt& attempt) {
  const net::Endpoint& to = attempt.to;
  const Finding finding = JudgeConnection(attempt, /*hears_hooks=*/true);
  SHUNT_TRY(Conclude(attempt, nullptr, Settle(attempt, nullptr, finding, AskLedger::Use::kSpend)));
  return net::Permit{finding.depends_on_request,
                     (to.host.address || to.host.IsLoopback()) && profile().network.Gives(to)};
}

std::optional<Refusal> NetworkGate::FindDenial(const net::Endpoint& to) const {
  const std::optional<Refusal> refusal = profile().network.FindDenial(to);
  return refusal || !profile().own_network ? refusal : profile().own_network->FindDenial(to);
}

Expected<void> NetworkGate::AdmitMention(const net::Attempt& attempt) {
  return Conclude(attempt, nullptr, FindDenial(attempt.to));
}

Expected<void> NetworkGate::AdmitRequest(const net::Attempt& attempt,
                                         const net::RequestLine& request) {
  return Conclude(attempt, &request,
                  Settle(attempt, &request, Judge(attempt.to, &request), AskLedger::Use::kSpend));
}

std::optional<Refusal> NetworkGate::JudgeAddress(const net::Endpoint& named,
                                                 const net::IpAddress& address) const {
  const net::Endpoint to{net::Host::Of(address), named.port};
  if (std::optional<Refusal> denial = FindDenial(to)) {
    denial->reason =
        fmt::format("{} leads to {}, and {}", named.host.name, to.host.name, denial->reason);
    return denial;
  }
  if (address.IsPublic()) return std::nullopt;
  const HostRules& rules = profile().network;
  if (rules.Judge(to, nullptr, Wildcards::kDoNotCount).allows()) return std::nullopt;
  // No wildcard may have given the name more than its own rules do.
  const HostRules::Verdict own = rules.Judge(named, nullptr, Wildcards::kDoNotCount);
  if (!own.denies() && own.allows() == rules.Judge(named).allows()) return std::nullopt;
  return Refusal{Refusal::Kind::kDeny,
                 fmt::format("{} leads to {}, which is private; that takes `{}` in network.allow",
                             named.host.name, to.host.name,
                             net::IsWebPort(named.port) ? named.host.name : named.Text()),
                 "network"};
}

Expected<std::vector<net::IpAddress>> NetworkGate::AdmitAddresses(
    const net::Attempt& attempt, std::span<const net::IpAddress> addresses) {
  std::vector<net::IpAddress> admitted;
  std::optional<Refusal> first;
  for (const net::IpAddress& address : addresses) {
    // An address that was typed has been judged as the host.
    std::optional<Refusal> refusal = attempt.to.host.address || attempt.to.host.IsLoopback()
                                         ? std::nullopt
                                         : JudgeAddress(attempt.to, address);
    if (!refusal) admitted.push_back(address);
    if (!first) first = std::move(refusal);
  }
  if (admitted.empty()) SHUNT_TRY(Conclude(attempt, nullptr, first));
  return admitted;
}

bool NetworkGate::JudgesAddressesOf(const net::Endpoint& to) const {
  return !profile().network.Gives(to) || profile().network.denies_addresses() ||
         (profile().own_network && profile().own_network->denies_addresses());
}

Error NetworkGate::Refuse(const net::Attempt& attempt, std::string reason) {
  return Conclude(attempt, nullptr, Refusal{Refusal::Kind::kDeny, std::move(reason), "network"})
      .error();
}

void NetworkGate::NoteConnected(const net::Attempt& attempt, const net::IpAddress& peer) {
  if (AuditListener* listener = admission_.listener())
    listener->OnConnection({.attempt = attempt, .address = peer.Text()});
}

}  // namespace shunt::policy
