#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/tasks/budget.h"
#include "shell/session_shell.h"
#include "shunt/policy.h"
#include "syntax/parser.h"

namespace shunt::policy {

// What a line's context does not say about one of its commands.
struct CommandFacts {
  std::string cwd;
  bool is_function_or_alias = false;
  bool words_known = true;             // They and the directory are what they will be when it runs.
  std::optional<std::string> input{};  // The text of a here-document on its stdin, if known.
  std::optional<std::string> input_file{};  // The file on its stdin, if known.
  bool has_unknown_text = false;            // Its stdin may be a here-document that is not `input`.
  bool was_reached = true;                  // In a record: whether the hooks heard of it.
};

// The commands of a line, found without running any of it.
struct Analysis {
  std::vector<RouteCommand> commands;  // Never empty.
  std::vector<CommandFacts> facts;     // One for each command.
  bool dynamic = false;
  MemoryCharge charge;
};

// `cwd` and `env` are those that the line will start with, beyond what `shell` holds. With no
// `env`, the analysis is blind: it knows no variable that the line does not set itself.
Analysis Analyze(const syntax::Program& program, const shell::SessionShell& shell, std::string cwd,
                 const std::vector<Environment::Variable>* env);

}  // namespace shunt::policy
