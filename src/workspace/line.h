#pragma once

#include <expected>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workspace/line_dispatcher.h"
#include "workspace/session_core.h"

namespace shunt::workspace {

// One line's way through its session, whose turn it has: syntax, rules, route, and the run.
class SessionCore::Line {
 public:
  Line(SessionCore& session, std::string_view text, const RunOptions& options, Budget& budget);

  LineResult Run();
  Explanation Explain();

 private:
  // Runs `body` as the line's task. Returns what ended it early, if anything did.
  template <typename Body>
  std::optional<Ending> Guard(Body body);

  // Checks the call's options, and parses the text.
  std::expected<syntax::Program, Ending> Prepare();
  std::expected<int, Ending> Execute();
  std::expected<int, Ending> Execute(const syntax::Program& program);
  AnalyzedLine Analyze(const syntax::Program& program, bool blind = false) const;
  // Returns what to tell of a failure.
  std::string Audit(const LineResult& result, std::string_view message);
  Descriptors Streams() const;
  Environment Exported() const;

  SessionCore& session_;
  shell::SessionShell& shell_;
  const WorkspaceCore& core_;
  const std::string_view text_;
  const RunOptions& options_;
  Budget& budget_;
  const std::shared_ptr<LineDispatcher> dispatcher_;
  std::optional<std::string> cwd_;  // These two are the call's own.
  std::vector<Environment::Variable> env_;

  // Kept for the audit.
  std::chrono::system_clock::time_point start_;
  std::optional<AnalyzedLine> analyzed_;
  std::optional<AnalyzedLine> blind_;
  std::optional<Decision> decision_;
};

}  // namespace shunt::workspace
