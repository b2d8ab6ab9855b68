#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shunt/policy.h"

namespace [[gnu::visibility("default")]] shunt {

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
  bool conflicts = false;     // The host has changed it since the workspace last read it.
  bool runs_on_host = false;  // git may run it or obey it, as with a hook or its config.
  // For a .git directory, which stands for all of git's own data: its new commits and moved refs.
  // For another directory, a change of its mode.
  std::vector<std::string> notes;
};

// What an apply would do, for a person to judge.
struct Review {
  std::string ToJson() const;

  std::string id;  // For ApplyOptions::review.
  std::vector<Change> changes;
  std::string diff;
  // The changes that git ignores are left out: how many there are, and their topmost paths.
  std::size_t ignored_count = 0;
  std::vector<std::string> ignored;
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
  bool is_line = true;                // False for a record of any other event.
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
