#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shunt/policy.h"

namespace shunt {

// Why a line, or something in it, was not allowed.
struct Refusal {
  enum class Kind { kDeny, kPending, kFailed };

  Kind kind = Kind::kDeny;
  std::string reason;
  std::string policy;  // Who refused.
  std::string ask_id;  // For kPending.
};

// How one path of an overlay differs from the host's folder, or what a dry run would do to it.
struct Change {
  enum class Kind { kAdded, kModified, kDeleted };

  std::string ToJson() const;

  std::string path;
  Kind kind = Kind::kAdded;
  bool is_directory = false;
  bool conflicts = false;  // The host has changed it since the workspace first did.
};

struct LineResult {
  // The keys are exit_code, stdout, stderr, refusal and runtimes. A stream that is not UTF-8 has
  // U+FFFD for its stray bytes, and its exact bytes under stdout_base64 or stderr_base64.
  std::string ToJson() const;

  int exit_code = 0;
  std::string out;  // Both are empty if the output went to a callback.
  std::string err;
  std::optional<Refusal> refusal;  // The line's first.
  // For each command that left the workspace, the runtime that served it.
  std::map<std::string, std::string> runtimes;
  // Only a dry run has these, and their keys in JSON.
  std::optional<std::vector<Change>> changes;
  std::string diff;
};

// What would become of a line.
struct Explanation {
  enum class Outcome { kAllow, kDeny, kAsk, kError };

  struct Answer {
    std::string policy;
    // One of route, deny, ask, error and none; for a runtime's script, willing or unwilling.
    std::string kind;
    std::string runtime;
    std::string reason;
    std::string source;  // The script's file, if it is one.
  };

  struct Placement {
    std::string command;
    std::string runtime;  // Empty if nothing would serve it.
    std::string why;
    Outcome outcome = Outcome::kAllow;
    std::string policy;  // The rule or hook behind any other outcome.
  };

  std::string ToJson() const;

  Outcome outcome = Outcome::kAllow;
  std::string reason;
  std::optional<RouteContext> ctx;  // Nothing if the line does not parse or has no command.
  std::vector<Answer> answers;
  std::vector<Placement> commands;
};

// A stored line, decided again.
struct Replayed {
  std::optional<Explanation> before;  // Nothing for a bare context.
  Explanation after;
  bool changed = false;  // The outcome, or the runtime of a command.
  bool exact = true;     // False if the record withholds values that a policy could have seen.
};

const char* ToString(Change::Kind kind);
const char* ToString(Refusal::Kind kind);
const char* ToString(Explanation::Outcome outcome);

// What Workspace::Check() found out about one script or runtime.
struct Finding {
  enum class Level { kOk, kWarning, kError };

  Level level = Level::kOk;
  std::string subject;
  std::string message;
};

}  // namespace shunt
