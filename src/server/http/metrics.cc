#include "server/http/metrics.h"

#include <fmt/format.h>

#include <set>

#include "server/json.h"

namespace shunt::server::http {
namespace {

std::string Heading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP shunt_{0} {2}\n# TYPE shunt_{0} {1}\n", name, type, help);
}

std::string RuntimeLabel(const Json& record) {
  std::set<std::string> names;
  for (const Json& name : record.at("runtimes")) names.insert(name.get<std::string>());
  if (names.empty()) names.emplace("workspace");
  std::string label = "runtime=\"";
  for (const char c : fmt::to_string(fmt::join(names, "+"))) {
    if (c == '\\' || c == '"' || c == '\n') label += '\\';
    label += c == '\n' ? 'n' : c;
  }
  return label + '"';
}

}  // namespace

void Metrics::Count(std::string_view audit_record) {
  const bool is_line = audit_record.starts_with(R"({"version":1,"event":"line")");
  if (!is_line && !audit_record.contains(R"("connections":[{)")) return;
  const Json record = Json::parse(audit_record);
  for (const Json& connection : record.value("connections", Json::array())) {
    if (!connection.at("refusal").is_null()) ++refused_connections_;
    if (!connection.at("address").is_null()) ++made_connections_;
  }
  if (!is_line) return;
  const Json& refusal = record.at("refusal");
  const auto seconds = record.at("duration").get<double>();
  const std::string label = RuntimeLabel(record);

  const std::lock_guard lock(mutex_);
  Counts& counts = by_runtime_[label];
  ++counts.outcomes[!refusal.is_null() ? "refused" : record.at("exit_code") == 0 ? "ok" : "failed"];
  if (!refusal.is_null()) ++counts.refusals[refusal.at("kind").get<std::string>()];
  for (std::size_t i = 0; i < kBounds.size(); ++i)
    counts.within[i] += seconds <= kBounds[i] ? 1 : 0;
  ++counts.lines;
  counts.seconds += seconds;
}

std::string Metrics::Text() {
  std::string lines = Heading("lines_total", "counter", "Lines that have ended.");
  std::string refusals = Heading("refusals_total", "counter", "Lines with a refusal.");
  std::string times = Heading("line_seconds", "histogram", "The time that a line took.");
  const std::lock_guard lock(mutex_);
  for (const auto& [label, counts] : by_runtime_) {
    for (const auto& [outcome, count] : counts.outcomes) {
      lines += fmt::format("shunt_lines_total{{{},outcome=\"{}\"}} {}\n", label, outcome, count);
    }
    for (const auto& [kind, count] : counts.refusals) {
      refusals += fmt::format("shunt_refusals_total{{{},kind=\"{}\"}} {}\n", label, kind, count);
    }
    for (std::size_t i = 0; i < kBounds.size(); ++i) {
      times += fmt::format("shunt_line_seconds_bucket{{{},le=\"{}\"}} {}\n", label, kBounds[i],
                           counts.within[i]);
    }
    times += fmt::format(
        "shunt_line_seconds_bucket{{{0},le=\"+Inf\"}} {1}\n"
        "shunt_line_seconds_sum{{{0}}} {2}\nshunt_line_seconds_count{{{0}}} {1}\n",
        label, counts.lines, counts.seconds);
  }
  return lines + refusals + times +
         Heading("network_total", "counter",
                 "Hosts that commands connected to, or were refused, once for each line.") +
         fmt::format(
             "shunt_network_total{{outcome=\"connected\"}} "
             "{}\nshunt_network_total{{outcome=\"refused\"}} {}\n",
             made_connections_.load(), refused_connections_.load());
}

std::string Metrics::Counter(std::string_view name, std::string_view help, std::size_t value) {
  return fmt::format("{}shunt_{} {}\n", Heading(name, "counter", help), name, value);
}

std::string Metrics::Gauge(std::string_view name, std::string_view help, std::size_t value) {
  return fmt::format("{}shunt_{} {}\n", Heading(name, "gauge", help), name, value);
}

}  // namespace shunt::server::http
