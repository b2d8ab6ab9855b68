#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/io/descriptors.h"
#include "shell/line_services.h"
#include "shell/saved_shell.h"
#include "syntax/parser.h"
#include "toolkit/command.h"
#include "toolkit/process.h"

namespace shunt::shell {

// What one line runs with.
struct LineSetup {
  LineServicesPtr services;
  Descriptors fds;  // 0, 1 and 2.
  // For this line alone: afterwards the directory and these variables are as they were before.
  std::optional<std::string> cwd;              // Absolute, and known to be a directory.
  std::span<const Environment::Variable> env;  // Exported.
  std::span<const std::string> arguments;      // If any: $0, $1 and so on.
  bool isolated = false;                       // It runs in a copy of the shell.
};

// The shell of one session, which lasts from line to line. One thread uses it at a time.
class SessionShell {
 public:
  // Starts in "/", with `exported` exported beside HOME ("/"), PATH and PWD.
  explicit SessionShell(std::span<const Environment::Variable> exported);
  // Kills the jobs and waits for them.
  ~SessionShell();

  // Runs a line in the current task and returns its status, after the EXIT trap. BudgetEnded passes
  // through it and leaves the shell fit for the next line.
  int Run(const syntax::Program& program, LineSetup setup);
  // The line ended with this status without Run() returning it: sets $?.
  void SetStatus(int status);

  const std::shared_ptr<ProcessTable>& processes() const;
  // Any thread may call these two. The first blocks, through base/tasks/wait.h, until every job has
  // ended.
  void WaitForJobs();
  // Also kills every job that starts later.
  void KillJobs();
  // Neither can be saved.
  bool HasRunningJobs() const;
  bool HasDescriptors() const;

  // As shell/image.h has them. Load() is for a shell that has run nothing.
  SavedShell Save(std::span<const Environment::Variable> configured);
  bool Load(const SavedShell& saved, const std::function<bool(std::string_view)>& hides);

  // What analysis may know before a line runs. None of these has an effect.
  const std::string& cwd() const;
  Environment Exported() const;  // Without what is exported only as under a login.
  syntax::Parsed<syntax::Program> Parse(std::string_view line) const;
  // Nothing unless the variable is set to a plain string that expands the same each time.
  std::optional<std::string> Variable(std::string_view name) const;
  const syntax::Function* FindFunction(std::string_view name) const;
  bool HasAlias(std::string_view name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

bool IsBuiltin(std::string_view name);

// The `bash` and `sh` programs: a new shell that inherits only its Process. It needs more than a
// command is given, so the launcher calls RunBash() in place of the spec's Run().
const Command& BashSpec();
int RunBash(Context& ctx, const LineServicesPtr& services);

// A syntax error as bash prints it for `bash -c`, in whole lines.
std::string DescribeSyntaxError(const syntax::SyntaxError& error);

}  // namespace shunt::shell
