#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shunt/network.h"
#include "shunt/runtime.h"

namespace [[gnu::visibility("default")]] shunt {

// Each allows what the one before it does. Only kExec runs an agent's programs on a runtime.
enum class Mode { kRead, kWrite, kExec };

// A script that reads its context from MIRAGE_POLICY_CTX and prints its answer.
struct PolicyProgram {
  ScriptSource script;
  std::string runtime;  // By default monty, or quickjs for JavaScript.
};

// With only `commands` it covers those commands, and with only `paths` every operation on those
// paths. With both, it covers what those commands do to those paths.
struct Rule {
  std::string reason;
  std::vector<std::string> commands;
  std::vector<std::string> paths;
  std::string source;  // Its file and line, for explanations.
};

// What a session may do. docs/admission.md describes the patterns.
struct Profile {
  std::optional<std::vector<std::string>> allow;  // No list allows all.
  std::vector<Rule> ask;
  std::vector<Rule> deny;
  std::vector<std::string> hide_paths;
  std::vector<std::string> show_paths;
  std::vector<std::string> hide_variables;
  std::map<std::string, Mode> mounts;  // These only narrow.
  std::vector<PolicyProgram> pre_execute;
  std::vector<PolicyProgram> pre_command;
  std::vector<PolicyProgram> pre_ops;
  std::vector<PolicyProgram> pre_session;
  std::vector<PolicyProgram> pre_network;
  NetworkRules network;  // It only narrows.
};

// Something that waits for the host's approval.
struct PendingAsk {
  // What the command would run or read beyond its words.
  struct Script {
    std::string path;  // "/dev/stdin" for a here-document or other input.
    // If it is binary, over 64 KiB, or not for the session to read, a note in brackets says so.
    std::string text;
  };

  std::string ToJson() const;

  std::string id;
  std::string session_id;
  std::string agent_id;
  std::string profile;
  std::string reason;
  std::string policy;  // Who asks.
  // An approval holds for these words in this directory. They are a command's, after expansion; or
  // the whole line, a file operation of the shell with its path, an assignment, or a connection or
  // request with its host.
  std::vector<std::string> words;
  std::string cwd;
  std::string path;  // Set if a file operation asked.
  // An approval also holds only for these, which the digest covers whole.
  std::vector<Script> scripts;
  std::string scripts_digest;
  std::string line;  // The whole line that first asked. Empty for a direct file call.
  double time = 0;   // When it did, in seconds since the Unix epoch.
};

enum class AskAnswer : std::uint8_t { kAllowOnce, kAllowSession, kDeny };

// Answers while the line waits. With no answer, or an exception, the ask stays pending.
using AskFunction = std::function<std::optional<AskAnswer>(const PendingAsk&)>;

}  // namespace shunt
