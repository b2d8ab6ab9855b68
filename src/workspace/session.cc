#include "shunt/session.h"

#include "workspace/own_task.h"
#include "workspace/session_core.h"

namespace shunt {

CancelToken::CancelToken() : state_(std::make_shared<workspace::CancelState>()) {}

void CancelToken::Cancel() const { state_->Cancel(); }

LineResult Session::Run(std::string_view line, const RunOptions& options) const {
  try {
    return core_->Run(line, options);
  } catch (const std::exception& error) {
    return {.exit_code = workspace::kShuntFailedStatus,
            .err = fmt::format("shunt: {}\n", error.what())};
  }
}

Explanation Session::Explain(std::string_view line, const RunOptions& options) const {
  try {
    return core_->Explain(line, options);
  } catch (const std::exception& error) {
    return {Explanation::Outcome::kError, error.what()};
  }
}

void Session::Cancel() const { core_->Cancel(); }

void Session::Close() const { core_->Close(); }

void Session::Suspend() const { core_->Suspend(); }

FileAccess& Session::files() const { return *core_; }

const std::string& Session::id() const { return core_->id(); }

const std::string& Session::agent_id() const { return core_->agent_id(); }

const std::string& Session::profile() const { return core_->profile(); }

std::string Session::cwd() const { return core_->cwd(); }

bool CallerStopped() {
  try {
    CheckBudgetNow();
    return false;
  } catch (const Stop&) {
    return true;  // The line's own next check throws it again.
  }
}

bool NeedsMoreInput(std::string_view text) {
  const Limits limits;
  const workspace::OwnTask task(std::make_shared<Quota>(limits), limits.timeout);
  try {
    const syntax::Parsed<syntax::Program> program = syntax::Parse(text);
    return program ? program->open_ended : program.error().incomplete;
  } catch (const Stop&) {
    return false;  // Running it will name the limit.
  }
}

}  // namespace shunt
