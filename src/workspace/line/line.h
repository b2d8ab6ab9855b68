#pragma once

#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workspace/line/running_line.h"
#include "workspace/session/session_core.h"

namespace shunt::workspace {

// One line's way through its session, whose turn it has: syntax, rules, route, and the run.
class SessionCore::Line {
 public:
  Line(SessionCore& session, std::string_view text, const RunOptions& options, Budget& budget);

  // With `parking`, a pending ask holds the line there.
  LineResult Run(const std::shared_ptr<Parking>& parking = nullptr);
  Explanation Explain();

  // While Run() waits at an ask, on another thread: the result so far, and the start of the rest.
  LineResult Park(std::string_view command, const Refusal& pending);
  void Resume(const RunOptions& options);

 private:
  // Runs `body` as the line's task. Returns what ended it early, if anything did.
  template <typename Body>
  std::optional<Ending> Guard(Body body);

  // Checks the call's options, and parses the text.
  std::expected<syntax::Program, Ending> Prepare();
  std::expected<int, Ending> Execute();
  std::expected<int, Ending> Execute(const syntax::Program& program);
  policy::AnalyzedLine Analyze(const syntax::Program& program, bool blind = false) const;
  RecordedDecision RecordDecision();
  Expected<void> RecordEnd(const RecordedDecision& recorded, const LineResult& result,
                           Recorder::Stage stage);
  std::expected<void, Ending> RecordStart();
  // Saves, records, and collects the output.
  LineResult Conclude(LineResult result, std::string message, Recorder::Stage stage);
  Descriptors Streams() const;
  Environment Exported() const;

  SessionCore& session_;
  shell::SessionShell& shell_;
  const WorkspaceCore& core_;
  const std::string_view text_;
  const RunOptions& options_;
  Budget& budget_;
  const std::shared_ptr<RunningLine> running_;
  std::optional<std::string> cwd_;  // These two are the call's own.
  std::vector<Environment::Variable> env_;

  // Kept for the audit.
  std::optional<policy::AnalyzedLine> analyzed_;
  std::optional<policy::AnalyzedLine> blind_;
  std::optional<policy::LineDecision> decision_;
  std::optional<Explanation> foreseen_;
  Environment exported_;
  bool is_unrecorded_ = false;
  std::shared_ptr<Parking> parking_;
};

}  // namespace shunt::workspace
