#include "cli/reports.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/unicode.h"

namespace shunt::cli {
namespace {

using Row = std::vector<std::string>;

std::size_t CountCharacters(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return !IsContinuation(byte); });
}

std::string FormatTable(std::vector<Row> rows) {
  std::vector<std::size_t> widths;
  for (Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = row[i].empty() ? "-" : Printable(row[i]);
      widths[i] = std::max(widths[i], CountCharacters(row[i]));
    }
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      text += row[i] + std::string(widths[i] - CountCharacters(row[i]) + 2, ' ');
    }
    text += row.back() + "\n";
  }
  return text;
}

const char* ToString(Finding::Level level) {
  switch (level) {
    case Finding::Level::kOk: return "ok";
    case Finding::Level::kWarning: return "warning";
    case Finding::Level::kError: break;
  }
  return "error";
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string shown;
  for (const unsigned char byte : text) {
    if (byte == '\n') {
      shown += "\\n";
    } else if (byte < ' ' || byte == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += static_cast<char>(byte);
    }
  }
  return shown;
}

std::string PrintableLines(std::string_view text, std::string_view indent) {
  std::string shown;
  for (const char byte : text) {
    if (shown.empty() || shown.back() == '\n') shown += indent;
    shown += byte == '\n' || byte == '\t' ? std::string(1, byte) : Printable({&byte, 1});
  }
  return shown.empty() || shown.back() == '\n' ? shown : shown + '\n';
}

std::string FormatScript(std::string_view path, std::string_view text) {
  return fmt::format("  {}:\n{}", Printable(path), PrintableLines(text, "  | "));
}

std::string FormatChange(const Change& change) {
  std::string text = fmt::format("{:8} {}{}{}{}\n", ToString(change.kind), Printable(change.path),
                                 change.is_directory ? "/" : "",
                                 change.runs_on_host ? "  (git may run this on the host)" : "",
                                 change.conflicts ? "  (the host has changed it too)" : "");
  for (const std::string& note : change.notes)
    text += fmt::format("{:11}{}\n", "", Printable(note));
  return text;
}

std::string FormatWords(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) {
    std::string shown = Printable(word);
    const bool is_plain = !word.empty() && shown.find_first_of(" '\\") == std::string::npos;
    for (std::size_t at = 0; (at = shown.find('\'', at)) != std::string::npos; at += 4)
      shown.replace(at, 1, R"('\'')");
    if (!text.empty()) text += ' ';
    text += is_plain ? shown : '\'' + shown + '\'';
  }
  return text;
}

std::string FormatExplanation(const Explanation& explanation) {
  std::string text = fmt::format("outcome: {}\n", ToString(explanation.outcome));
  if (!explanation.reason.empty()) text += "reason: " + Printable(explanation.reason) + "\n";
  if (!explanation.answers.empty()) {
    std::vector<Row> rows{{"POLICY", "ANSWER", "RUNTIME", "REASON"}};
    for (const Explanation::Answer& answer : explanation.answers) {
      const bool names_file = answer.policy.contains(answer.source);
      rows.push_back(
          {names_file ? answer.policy : fmt::format("{} ({})", answer.policy, answer.source),
           answer.kind, answer.runtime, answer.reason});
    }
    text += "\n" + FormatTable(std::move(rows));
  }
  if (!explanation.commands.empty()) {
    std::vector<Row> rows{{"COMMAND", "RUNTIME", "WHY"}};
    for (const Explanation::Placement& placement : explanation.commands) {
      const std::string why = placement.policy.empty()
                                  ? placement.why
                                  : fmt::format("{} by {}: {}", ToString(placement.outcome),
                                                placement.policy, placement.why);
      rows.push_back({placement.command, placement.runtime, why});
    }
    text += "\n" + FormatTable(std::move(rows));
  }
  return text;
}

std::string FormatFindings(const std::vector<Finding>& findings) {
  std::vector<Row> rows;
  for (const Finding& finding : findings) {
    rows.push_back({ToString(finding.level), finding.subject, finding.message});
  }
  return FormatTable(std::move(rows));
}

}  // namespace shunt::cli
