#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workspace/decision.h"

// The audit log's records. docs/audit.md describes the format.

namespace shunt::workspace {

inline constexpr int kAuditVersion = 1;

// What was decided about a line before it ran: enough to decide it again.
struct RecordedDecision {
  Explanation explanation;  // An ask counts as one, whatever its answer was.
  std::vector<policy::CommandFacts> facts;
  std::optional<std::string> chosen;  // The caller's runtime.
  bool has_values = true;             // Those of the variables in the context.
  bool words_withheld = false;        // Some words stand as typed, to keep a value out.
};

struct AuditRecord {
  std::string ToJson() const;

  std::chrono::system_clock::time_point start;
  std::chrono::duration<double> duration{};
  const policy::Identity& identity;
  const std::string& profile;
  std::string_view line;
  const RecordedDecision& decision;
  const LineResult& result;
  std::vector<std::string> files_changed;
  std::vector<policy::ChildRecord> children;
  bool dry_run;
};

// Replaces the context in `decision` by `blind`, which was analysed without the session's
// variables.
void WithholdValues(RecordedDecision& decision, AnalyzedLine blind);

// Takes out each word that may hold a variable's value, unless `decision` keeps the values.
std::vector<policy::ChildRecord> WithholdFromChildren(std::vector<policy::ChildRecord> children,
                                                      const RecordedDecision& decision,
                                                      std::string_view line,
                                                      const Environment& env);

// One line of a log, or one bare context.
struct StoredLine {
  RecordedDecision decision;
  bool is_bare = false;  // It holds only a context.
};

Expected<StoredLine> ReadStoredLine(std::string_view json);

}  // namespace shunt::workspace
