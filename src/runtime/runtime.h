#pragma once

// What a runtime implements, and what it is given. The workspace owns its runtimes.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/processes/unreachable.h"
#include "shunt/runtime.h"
#include "toolkit/context.h"

namespace shunt::runtime {

using shunt::Unreachable;

// A process that a command starts where shunt can see it.
struct ChildCommand {
  std::span<const std::string> words;
  std::string_view cwd;
  std::string_view real_name;  // Of the host's program, behind any link.
  bool needs_listing = true;
  bool is_typed = false;  // It is the command itself, which is admitted under the name that it has.
};

// Admits the children of one command. One task uses it.
class ChildGate {
 public:
  // The message of a refusal, as a whole line. A pending ask ends the line instead.
  virtual std::optional<std::string> Admit(const ChildCommand& child) = 0;
  // Whether the profile's allow list, if it has one, covers these words.
  virtual bool Lists(std::span<const std::string> words) = 0;

 protected:
  ~ChildGate() = default;
};

// What a runtime is told beyond the command's own Context.
struct Call {
  // The program is a policy's, so it gets a worker that agents' programs cannot hold up.
  bool for_policy = false;
  // What a traceback calls a program that is given by -c or -e. Empty for the usual name.
  std::string_view script_name;
  // The workspace's other runtimes that capture this command, for a hint when something is lacking.
  std::span<const std::string> alternatives;
  std::string_view session_id;
  std::string_view agent_id;
  ChildGate* children = nullptr;  // Null for a policy's program.
};

// A command that has not started, as a runtime may look at it.
class Candidate {
 public:
  virtual std::span<const std::string> argv() const = 0;
  virtual const Environment& env() const = 0;
  // Read-only, from the command's directory.
  virtual const Files& files() const = 0;
  // The text of a script, where "-" is stdin, which the command still gets afterwards. None if it
  // cannot be had.
  virtual std::optional<std::string> ReadProgram(const std::string& path) = 0;

 protected:
  ~Candidate() = default;
};

// Evaluates policy scripts. Thread-safe; no state lasts from one call to the next.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  virtual Language language() const = 0;

  // Runs `script` with each member of the JSON object `inputs` as a global, and returns the value
  // of its last expression as JSON, or why it failed. What it prints is dropped. The caller bounds
  // the time by killing the current task, and gives `files` that refuse writes.
  virtual Expected<std::string> Evaluate(const ScriptSource& script, std::string_view inputs,
                                         const Files& files) = 0;

  // Why `script` does not parse, if the evaluator can tell without running it.
  virtual Expected<void> CheckSyntax(const ScriptSource& /*script*/) { return {}; }
};

// Serves commands outside the workspace. Thread-safe, and cheap to make: it starts nothing until it
// is used. All its waits go through base/tasks/wait.h; when a Stop passes through it, it kills what
// it started.
class Runtime {
 public:
  virtual ~Runtime() = default;

  virtual std::vector<std::string> DefaultCaptures() const = 0;

  // Runs ctx.process.argv and returns its status. It may throw as a command does, or Unreachable.
  // For a whole line, that is `sh -c LINE`.
  virtual int Run(Context& ctx, const Call& call) = 0;
  virtual int RunLine(Context& ctx, std::string_view /*line*/, const Call& call) {
    return Run(ctx, call);
  }

  // The paths of its programs called `name`, best first. None if it cannot tell without running it.
  virtual std::optional<std::vector<std::string>> Locate(std::string_view /*name*/,
                                                         std::string_view /*search_path*/,
                                                         const Files& /*files*/) {
    return std::nullopt;
  }
  // The files that its programs see beside the session's, which the shell may then read too.
  virtual Surroundings* surroundings() { return nullptr; }
  // What a model should know of it, in a few words.
  virtual std::string Summary() { return {}; }

  virtual bool judges_fit() const { return false; }
  // For `when: fits`: why another runtime should get the program, as in "imports pandas". None if
  // it fits. It runs none of the program, and may throw Unreachable.
  virtual std::optional<std::string> ExplainWhyUnfit(Candidate& /*command*/) {
    return std::nullopt;
  }

  // Tries the runtime for `shunt check`. Either way, says what it found in a few words.
  virtual Expected<std::string> Probe() = 0;

  // Null if it cannot evaluate policy scripts.
  virtual Evaluator* evaluator() { return nullptr; }
  // Whether all that a program can change is the session's files, so that a dry run can take it
  // back.
  virtual bool is_confined() const { return false; }
  // Whether it has started a container or the like, whose files would go with this object.
  virtual bool holds_own_machine() const { return false; }
  // Whether programs see files that path rules cannot govern.
  virtual bool has_own_files() const { return false; }
};

}  // namespace shunt::runtime
