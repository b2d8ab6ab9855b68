#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/decision.h"
#include "policy/json.h"
#include "workspace/workspace_core.h"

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
  bool is_dry_run = false;
};

inline constexpr std::string_view kWithheld = "[withheld]";

// The keys of a record that hold the decision.
policy::Json ToJson(const RecordedDecision& decision);

// Gives the workspace's sink, if it has one, a record with these keys after the common ones.
// `identity` is null for what the host does to the whole workspace. The error is the sink's.
Expected<void> WriteRecord(
    const WorkspaceCore& core, std::string_view event, policy::Json keys,
    const policy::Identity* identity = nullptr,
    std::chrono::system_clock::time_point time = std::chrono::system_clock::now());

const char* NameOf(AskAnswer answer);

// Replaces the context in `decision` by `blind`, which was analysed without the session's
// variables.
void WithholdValues(RecordedDecision& decision, policy::AnalyzedLine blind);

// One line of a log, or one bare context.
struct StoredLine {
  RecordedDecision decision;
  bool is_bare = false;  // It holds only a context.
  bool is_line = true;   // The start of a line has its decision too, and other events none.
};

Expected<StoredLine> ReadStoredLine(std::string_view json);

// With the key `by`, if someone is named.
policy::Json DoneBy(const std::string& who, policy::Json keys);

}  // namespace shunt::workspace
