#pragma once

#include <expected>
#include <optional>
#include <string>
#include <vector>

#include "server/http/options.h"
#include "shunt/workspace.h"

namespace shunt::cli {

inline constexpr int kUsageError = 2;

struct Arguments {
  enum class Action {
    kRunLine,
    kRunScript,
    kReadLines,
    kExplain,
    kCheck,
    kReplay,
    kStateCommand,
    kMcp,
    kServe,
    kMigrate,
    kAsks,
    kInit,
    kVersion,
  };

  Action action = Action::kReadLines;
  std::optional<std::string> workspace_file;
  std::optional<std::string> profile;
  std::optional<std::string> runtime;
  std::optional<std::string> audit_file;
  std::optional<std::string> state_file;
  std::string state_command;
  ApplyOptions applying;  // Its `ignored` is also for showing changes.
  bool dry_run = false;
  bool audit_values = false;
  bool json = false;
  std::string line;                   // For kRunLine and kExplain.
  std::string log;                    // For kReplay.
  std::vector<std::string> operands;  // $0, $1 and so on. For kRunScript, $0 is the script.
  server::http::Options serving;
  std::optional<std::string> url;  // These two are for kAsks.
  bool for_session = false;
};

// After help, a fixed text or a mistake, each of which it prints, the error is the exit status.
std::expected<Arguments, int> ParseArguments(int argc, char** argv);

}  // namespace shunt::cli
