#include "cli/program.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "cli/arguments.h"
#include "cli/ask_prompt.h"
#include "cli/asks.h"
#include "cli/host_io.h"
#include "cli/init.h"
#include "cli/line_runner.h"
#include "cli/machine.h"
#include "cli/mcp_stdio.h"
#include "cli/replay.h"
#include "cli/reports.h"
#include "cli/serve.h"
#include "cli/state_commands.h"
#include "cli/stdin_lines.h"
#include "cli/terminal.h"
#include "shunt/version.h"
#include "shunt/workspace.h"

namespace shunt::cli {
namespace {

using Action = Arguments::Action;

constexpr int kCannotRead = 126;
constexpr int kNotFound = 127;

int RunText(const Workspace& workspace, const Arguments& arguments, std::string_view text) {
  LineRunner runner(workspace.default_session(), arguments, /*at_terminal=*/false);
  return runner.Run(
      text, {.input_fd = STDIN_FILENO, .arguments = arguments.operands, .wait_for_jobs = true});
}

int RunScript(const Workspace& workspace, const Arguments& arguments) {
  const std::string& path = arguments.operands.front();
  const Expected<std::string> text = ReadScript(path);
  if (text) return RunText(workspace, arguments, *text);
  Complain(path + ": " + text.error().message);
  return text.error().code == ENOENT ? kNotFound : kCannotRead;
}

int ReadLines(const Workspace& workspace, const Arguments& arguments) {
  const bool at_terminal = isatty(STDIN_FILENO) != 0;
  LineRunner runner(workspace.default_session(), arguments, at_terminal);
  return at_terminal ? RunTerminal(runner) : RunStdinLines(runner);
}

int Explain(const Workspace& workspace, const Arguments& arguments) {
  const Explanation explanation = workspace.Explain(
      arguments.line, {.runtime = arguments.runtime, .dry_run = arguments.dry_run});
  return Print(arguments.json ? explanation.ToJson() + "\n" : FormatExplanation(explanation));
}

std::vector<Finding> CheckFile(const Workspace& workspace, const std::string& file) {
  std::vector<Finding> findings = workspace.Check();
  findings.insert(findings.begin(), {Finding::Level::kOk, file, "is a valid workspace file"});
  for (Finding& tool : CheckTools()) {
    // The file may have no use for it.
    if (tool.level != Finding::Level::kOk)
      findings.push_back({Finding::Level::kWarning, tool.subject, std::move(tool.message)});
  }
  return findings;
}

int Check(const Workspace& workspace, const std::optional<std::string>& file) {
  const std::vector<Finding> findings = file ? CheckFile(workspace, *file) : CheckMachine();
  const int status = Print(FormatFindings(findings));
  return std::ranges::count(findings, Finding::Level::kError, &Finding::level) > 0 ? 1 : status;
}

Expected<Workspace> OpenWorkspace(const Arguments& arguments, AskFunction on_ask = {}) {
  Expected<WorkspaceConfig> config = WorkspaceConfig{.mode = Mode::kExec};
  if (arguments.workspace_file) config = WorkspaceConfig::FromFile(*arguments.workspace_file);
  if (!config) return std::unexpected(config.error());
  if (arguments.profile) config->profile = *arguments.profile;
  config->state = arguments.state_file.value_or("");
  if (arguments.state_file && config->state.empty())
    return std::unexpected(Error{"--state needs a file's name"});
  if (arguments.action == Action::kStateCommand && access(config->state.c_str(), F_OK) != 0) {
    return std::unexpected(Error{"there is no state file " + config->state});
  }
  if (arguments.audit_file) {
    const Expected<AuditSink> sink = OpenAuditFile(*arguments.audit_file);
    if (!sink) return std::unexpected(sink.error());
    config->audit = *sink;
    config->audit_values = arguments.audit_values;
  }
  config->on_ask = std::move(on_ask);
  config->approver = "the MCP client's user";
  if (arguments.action == Action::kReadLines && isatty(STDIN_FILENO) != 0) {
    config->on_ask = PromptForApproval;
    config->approver = "the terminal's user";
  }
  return Workspace::Create(*std::move(config));
}

int Main(const Arguments& arguments) {
  if (arguments.action == Action::kServe) return ServeHttp(arguments.serving);
  if (arguments.action == Action::kMigrate)
    return MigrateState(arguments.operands.front(), arguments.operands.back());
  if (arguments.action == Action::kInit) return WriteFirstWorkspace(*arguments.workspace_file);
  if (arguments.action == Action::kVersion)
    return Print(fmt::format("shunt {}\n{}", kVersion, FormatFindings(CheckMachine())));
  if (arguments.action == Action::kAsks) return RunAsks(arguments);
  if (arguments.action == Action::kMcp)
    return ServeMcp([&](AskFunction ask) { return OpenWorkspace(arguments, std::move(ask)); });
  const Expected<Workspace> workspace = OpenWorkspace(arguments);
  if (!workspace) {
    Complain(workspace.error().message);
    return kUsageError;
  }
  switch (arguments.action) {
    case Action::kRunLine: return RunText(*workspace, arguments, arguments.line);
    case Action::kRunScript: return RunScript(*workspace, arguments);
    case Action::kExplain: return Explain(*workspace, arguments);
    case Action::kCheck: return Check(*workspace, arguments.workspace_file);
    case Action::kReplay: return Replay(*workspace, arguments.log, arguments.json);
    case Action::kStateCommand: return RunStateCommand(*workspace, arguments);
    case Action::kMcp:
    case Action::kServe:
    case Action::kMigrate:
    case Action::kAsks:
    case Action::kInit:
    case Action::kVersion:
    case Action::kReadLines: break;
  }
  return ReadLines(*workspace, arguments);
}

}  // namespace

int RunProgram(int argc, char** argv) {
  PrepareStandardStreams();
  const auto arguments = ParseArguments(argc, argv);
  return arguments ? Main(*arguments) : arguments.error();
}

}  // namespace shunt::cli
