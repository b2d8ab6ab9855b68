#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/seldom.h"
#include "policy/decision.h"
#include "toolkit/services.h"

namespace shunt::workspace {

class RunningLine;

// Starts the commands of one line and of its jobs: finds what each name stands for, asks the
// decider, and does as that says. Its RunningLine owns it. Thread-safe.
class LineLauncher final : public Launcher {
 public:
  explicit LineLauncher(RunningLine& line) : line_(line) {}

  Expected<int> RunHashed(const Process& process, std::string& file) override;
  // The status of a builtin or function that is refused, or that a runtime has served.
  std::optional<int> InterceptBuiltin(const Process& process);
  // Admits each command of the line, and gives its text to `entry`. `shell` has no words.
  int RunWholeLine(const policy::RuntimeEntry& entry, const policy::AnalyzedLine& line,
                   Process shell);

  // For each command that has left the workspace since the last call, its runtime.
  std::map<std::string, std::string> TakeRuntimes() { return runtimes_.Take(); }

 private:
  Expected<int> Start(const Process& process, bool needs_listing, std::string& file);
  Expected<int> StartProgram(const Process& process, std::string_view name, bool needs_listing);
  Expected<int> StartScript(const Process& process, const std::string& path);
  int Refuse(const Process& process, std::string_view command,
             const policy::CommandDecision& decision);
  void Record(const Process& process, std::string_view name, const policy::RuntimeEntry& entry);
  // `tool` reports the option that it lacks, if it has handed over to a runtime that cannot start.
  int RunOnRuntime(const Process& process, const policy::RuntimeEntry& entry, runtime::Call call,
                   const std::string* whole_line, const Command* tool = nullptr);
  void NoteRuntime(std::string_view command, const policy::RuntimeEntry& entry);

  RunningLine& line_;
  Seldom<std::map<std::string, std::string>> runtimes_;
};

}  // namespace shunt::workspace
