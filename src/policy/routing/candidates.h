#pragma once

#include <optional>
#include <string>

#include "policy/admission/admission.h"
#include "policy/analysis/analyzed_line.h"
#include "runtime/runtime.h"

// What `when: fits` looks at. Files are read as a policy script reads them, so a look neither asks
// for approval nor passes for the program's own access.

namespace shunt::policy {

class BasicCandidate : public runtime::Candidate {
 public:
  std::span<const std::string> argv() const final { return process_.argv; }
  const Environment& env() const final { return process_.env; }
  const Files& files() const final { return files_; }

 protected:
  BasicCandidate(Process process, Admission& admission);
  ~BasicCandidate() = default;

  // Only a regular file, since reading any other would use it up.
  std::optional<std::string> ReadRegularFile(const std::string& path) const;

  Process process_;

 private:
  const Files files_;
};

// A command that is about to start.
class StartingCommand final : public BasicCandidate {
 public:
  StartingCommand(const Process& process, Admission& admission)
      : BasicCandidate(process, admission) {}

  std::optional<std::string> ReadProgram(const std::string& path) override;
  // The process to start, whose stdin gives again what was read of it.
  Process TakeProcess();

 private:
  std::optional<std::string> input_;
};

// A command of a line that is only explained.
class ForeseenCommand final : public BasicCandidate {
 public:
  ForeseenCommand(const AnalyzedLine& line, std::size_t index, Admission& admission);

  std::optional<std::string> ReadProgram(const std::string& path) override;
  // Whether a program was asked for that only running the line would give.
  bool is_unknown() const { return is_unknown_; }

 private:
  const AnalyzedLine& line_;
  const std::size_t index_;
  bool is_unknown_ = false;
};

}  // namespace shunt::policy
