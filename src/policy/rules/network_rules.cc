#include "policy/rules/network_rules.h"

#include <algorithm>
#include <array>

#include "base/http/connection.h"
#include "base/text/nearest.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::policy {
namespace {

using Ports = net::HostPattern::Ports;

// As the most forgiving server would take it.
std::string ReadLeniently(std::string_view path) {
  std::string decoded = http::PercentDecode(http::PercentDecode(path));
  std::ranges::replace(decoded, '\\', '/');
  std::string bare;
  for (const std::string_view part : Split(decoded, '/'))
    bare.append("/").append(part.substr(0, part.find_first_of(std::string_view(";\0", 2))));
  std::string normal = NormalizePath("/", bare);
  if (decoded.ends_with('/') && normal != "/") normal += '/';
  return normal;
}

}  // namespace

Expected<void> CheckNetworkRule(const NetworkRule& rule) {
  SHUNT_TRY(net::HostPattern::Parse(rule.host, Ports::kAll));
  for (const std::string& method : rule.methods) {
    // A misspelt one in `deny` would guard nothing.
    const std::vector<std::string_view> known = Split(
        "GET HEAD POST PUT PATCH DELETE OPTIONS TRACE QUERY PURGE SEARCH REPORT PROPFIND PROPPATCH "
        "MKCOL COPY MOVE LOCK UNLOCK",
        ' ');
    if (std::ranges::count(known, ToUpper(method)) == 0)
      return Fail("unknown method '{}'{}", method, SuggestWord(ToUpper(method), known));
  }
  for (const std::string& path : rule.paths) {
    if (!path.starts_with('/')) return Fail("the path '{}' must start with a slash", path);
    if (path.contains('?'))
      return Fail("the path '{}' has a '?', but rules do not see a query", path);
  }
  return {};
}

std::string DescribeRule(const NetworkRule& rule) {
  const std::string conditions = Join(rule.methods, ",") + ' ' + Join(rule.paths, ",");
  return conditions == " " ? rule.host : fmt::format("{} ({})", rule.host, TrimSpace(conditions));
}

std::string DescribeSubject(const net::Endpoint& to, const net::RequestLine* request) {
  if (request == nullptr) return to.Text();
  if (request->method.empty()) return "a protocol other than HTTP to " + to.Text();
  return fmt::format("{} {}{}", request->method, to.Text(), request->path);
}

Expected<HostRules> HostRules::Compile(const NetworkRules& rules, const std::string& profile) {
  HostRules compiled;
  const auto add = [&](const std::vector<NetworkRule>& written,
                       std::vector<Entry>& entries) -> Expected<void> {
    const bool allows = &entries == &compiled.allow_;
    for (const NetworkRule& rule : written) {
      SHUNT_TRY(Within("network", CheckNetworkRule(rule)));
      Entry& entry = entries.emplace_back(
          Entry{rule, *net::HostPattern::Parse(rule.host, allows ? Ports::kWeb : Ports::kAll)});
      for (std::string& method : entry.written.methods) method = ToUpper(method);
      for (const std::string& path : rule.paths)
        entry.paths.emplace_back(http::PercentDecode(path), PatternOptions{.ignore_case = !allows});
    }
    return {};
  };
  if (rules.allow) SHUNT_TRY(add(*rules.allow, compiled.allow_));
  SHUNT_TRY(add(rules.ask, compiled.ask_));
  SHUNT_TRY(add(rules.deny, compiled.deny_));
  if (profile.empty()) return compiled;
  compiled.allows_the_rest_ = !rules.allow;
  compiled.key_ = fmt::format("profiles.{}.network", profile);
  compiled.policy_ = "profile " + profile;
  return compiled;
}

bool HostRules::Entry::Covers(const net::RequestLine& request, bool allows) const {
  if (!is_conditional()) return true;
  if (request.method.empty()) return !allows;
  const std::string method = allows ? std::string(request.method) : ToUpper(request.method);
  if (!written.methods.empty() && std::ranges::count(written.methods, method) == 0) return false;
  if (paths.empty()) return true;
  const auto matches = [&](std::string_view path) {
    return std::ranges::any_of(paths,
                               [&](const Pattern& pattern) { return pattern.Matches(path); });
  };
  // Some servers drop what follows a '#', and others keep it.
  const std::array readings{request.path, request.path.substr(0, request.path.find('#'))};
  const auto covers = [&](std::string_view path) {
    const std::string plain = http::PercentDecode(path);
    const std::string lenient = ReadLeniently(path);
    if (allows) return matches(plain) && matches(lenient);
    return matches(plain) || matches(lenient) || matches(NormalizePath("/", lenient)) ||
           matches(lenient + '/');
  };
  return allows ? std::ranges::all_of(readings, covers) : std::ranges::any_of(readings, covers);
}

Refusal HostRules::Object(Refusal::Kind kind, const Entry& entry, std::string_view subject) const {
  const bool denies = kind == Refusal::Kind::kDeny;
  return {kind,
          !entry.written.reason.empty()
              ? fmt::format("{}: {}", subject, entry.written.reason)
              : fmt::format("{} is under {}.{}", subject, key_, denies ? "deny" : "ask"),
          policy_};
}

Refusal HostRules::Unlisted(std::string_view subject, std::string_view addition) const {
  return {Refusal::Kind::kDeny,
          fmt::format("{} is not allowed; that takes {} in {}.allow", subject, addition, key_),
          policy_};
}

HostRules::Verdict HostRules::Judge(const net::Endpoint& to, const net::RequestLine* request,
                                    Wildcards wildcards) const {
  struct Found {
    const Entry* entry = nullptr;
    bool is_conditional = false;  // Only rules with methods or paths have the host.
  };
  const auto find = [&](const std::vector<Entry>& entries) {
    Found found;
    for (const Entry& entry : entries) {
      const bool counts =
          wildcards == Wildcards::kCount || &entries == &deny_ || entry.host.is_exact();
      if (!counts || !entry.host.Matches(to)) continue;
      if (request != nullptr ? entry.Covers(*request, &entries == &allow_)
                             : !entry.is_conditional())
        return Found{&entry};
      found.is_conditional = true;
    }
    return found;
  };
  const auto object = [&](Refusal::Kind kind, const Entry& entry) {
    return Verdict{
        .objection =
            Object(kind, entry, DescribeSubject(to, entry.is_conditional() ? request : nullptr)),
        .is_about_request = entry.is_conditional()};
  };
  const auto depending_on = [&](bool is_conditional) {
    return Verdict{.depends_on_request = is_conditional && request == nullptr};
  };

  const Found denial = find(deny_);
  if (denial.entry != nullptr) return object(Refusal::Kind::kDeny, *denial.entry);
  const Found allowance = find(allow_);
  if (allowance.entry != nullptr) return depending_on(denial.is_conditional);
  const Found ask = find(ask_);
  const bool may_pass = allowance.is_conditional || ask.is_conditional;
  if (request == nullptr && (may_pass || (denial.is_conditional && ask.entry != nullptr)))
    return depending_on(true);
  if (ask.entry != nullptr) return object(Refusal::Kind::kPending, *ask.entry);
  if (allows_the_rest_) return depending_on(denial.is_conditional);
  if (may_pass) return {Unlisted(DescribeSubject(to, request), "a rule that covers it")};
  return {
      Unlisted(to.Text(), fmt::format("`{}`", net::IsWebPort(to.port) ? to.host.name : to.Text()))};
}

std::optional<Refusal> HostRules::JudgeName(const net::Host& host) const {
  const auto has_host = [&](const Entry& entry) { return entry.host.Matches(host); };
  for (const Entry& entry : deny_) {
    if (has_host(entry) && !entry.is_conditional() && entry.host.covers_all_ports())
      return Object(Refusal::Kind::kDeny, entry, host.name);
  }
  if (allows_the_rest_ || std::ranges::any_of(allow_, has_host) ||
      std::ranges::any_of(ask_, has_host))
    return std::nullopt;
  return Unlisted(host.name, fmt::format("`{}`", host.name));
}

std::optional<Refusal> HostRules::FindDenial(const net::Endpoint& to) const {
  for (const Entry& entry : deny_) {
    const bool is_about_it = !to.host.address || entry.host.is_for_addresses();
    if (is_about_it && entry.host.Matches(to) && (!entry.is_conditional() || entry.host.is_exact()))
      return Object(Refusal::Kind::kDeny, entry, to.Text());
  }
  return std::nullopt;
}

bool HostRules::Gives(const net::Endpoint& to) const {
  const auto gives = [&](const Entry& entry) {
    return entry.host.is_exact() && entry.host.Matches(to);
  };
  return std::ranges::any_of(allow_, gives) || std::ranges::any_of(ask_, gives);
}

std::vector<std::string> HostRules::ListIdleAsks() const {
  std::vector<std::string> idle;
  for (const Entry& ask : ask_) {
    const auto beats = [&](const Entry& allow) {
      return !allow.is_conditional() && ask.host.is_exact() &&
             allow.host.Matches(net::Host{ask.host.name()});
    };
    if (std::ranges::any_of(allow_, beats)) idle.push_back(DescribeRule(ask.written));
  }
  return idle;
}

bool HostRules::denies_addresses() const {
  return std::ranges::any_of(deny_,
                             [](const Entry& entry) { return entry.host.is_for_addresses(); });
}

std::vector<std::string> HostRules::ExactNames() const {
  std::vector<std::string> names;
  for (const std::vector<Entry>* entries : {&allow_, &ask_}) {
    for (const Entry& entry : *entries) {
      if (entry.host.is_exact() && !entry.host.is_for_addresses())
        names.push_back(entry.host.name());
    }
  }
  return names;
}

}  // namespace shunt::policy
