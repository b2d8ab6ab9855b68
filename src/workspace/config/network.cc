#include "workspace/config/network.h"

#include "net/secrets.h"
#include "policy/rules/network_rules.h"

namespace shunt::workspace::config {
namespace {

std::vector<std::string> ReadTexts(const Value& value) {
  std::vector<std::string> texts;
  for (const Value& item : value.Items()) texts.push_back(item.NonEmptyText());
  if (texts.empty()) value.Reject("expected a list that is not empty");
  return texts;
}

std::vector<NetworkRule> ReadHostRules(const Value& list) {
  std::vector<NetworkRule> rules;
  for (const Value& item : list.Items()) {
    NetworkRule& rule = rules.emplace_back();
    if (item.is_map()) {
      item.ReadFields({
          {"host", [&](const Value& v) { rule.host = v.NonEmptyText(); }, Value::Need::kRequired},
          {"methods", [&](const Value& v) { rule.methods = ReadTexts(v); }},
          {"paths", [&](const Value& v) { rule.paths = ReadTexts(v); }},
          {"reason", [&](const Value& v) { rule.reason = v.NonEmptyText(); }},
      });
    } else {
      rule.host = item.NonEmptyText();
    }
    if (const Expected<void> checked = policy::CheckNetworkRule(rule); !checked)
      item.Reject(checked.error().message);
  }
  return rules;
}

}  // namespace

NetworkRules ReadNetwork(const Value& value) {
  NetworkRules rules;
  value.ReadFields({
      {"allow", [&](const Value& v) { rules.allow = ReadHostRules(v); }},
      {"ask", [&](const Value& v) { rules.ask = ReadHostRules(v); }},
      {"deny", [&](const Value& v) { rules.deny = ReadHostRules(v); }},
  });
  return rules;
}

std::map<std::string, Secret> ReadSecrets(const Value& value) {
  constexpr std::string_view kShape = "expected NAME: {value: VALUE, hosts: [HOST]}";
  if (!value.is_null() && !value.is_map()) value.Reject(kShape);
  std::map<std::string, Secret> secrets;
  for (const auto& [key, entry] : value.Entries()) {
    const std::string name = key.Text();
    if (!IsVariableName(name) || !entry.is_map()) key.Reject(kShape);
    for (const Value::Entry& field : entry.Entries()) {
      if (field.key.Text() != "value" && field.key.Text() != "hosts") key.Reject(kShape);
    }
    Secret secret;
    entry.ReadFields({
        {"value", [&](const Value& v) { secret.value = v.Text(); }, Value::Need::kRequired},
        {"hosts", [&](const Value& v) { secret.hosts = ReadTexts(v); }, Value::Need::kRequired},
    });
    if (const auto made = net::HostedSecret::Make(name, secret.value, secret.hosts); !made)
      entry.Reject(made.error().message);
    if (!secrets.emplace(name, std::move(secret)).second)
      key.Reject(fmt::format("duplicate key '{}'", name));
  }
  return secrets;
}

}  // namespace shunt::workspace::config
