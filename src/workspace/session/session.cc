#include "shunt/session.h"

#include "base/tasks/own_task.h"
#include "workspace/session/session_core.h"

namespace shunt {

CancelToken::CancelToken() : state_(std::make_shared<workspace::CancelState>()) {}

void CancelToken::Cancel() const { state_->Cancel(); }

LineResult Session::Run(std::string_view line, const RunOptions& options) const {
  return core_->Run(line, options);
}

Explanation Session::Explain(std::string_view line, const RunOptions& options) const {
  return core_->Explain(line, options);
}

void Session::Start(std::string line, RunOptions options,
                    std::function<void(LineResult)> done) const {
  core_->Start(std::move(line), std::move(options), std::move(done));
}

void Session::StartExplaining(std::string line, RunOptions options,
                              std::function<void(Explanation)> done) const {
  core_->StartExplaining(std::move(line), std::move(options), std::move(done));
}

void Session::Cancel() const { core_->Cancel(); }

void Session::Close() const { core_->Close(); }

void Session::Suspend() const { core_->Suspend(); }

const Limits& Session::limits() const { return core_->limits(); }

FileAccess& Session::files() const { return *core_; }

const std::string& Session::id() const { return core_->id(); }

const std::string& Session::agent_id() const { return core_->agent_id(); }

const std::string& Session::profile() const { return core_->profile(); }

std::string Session::cwd() const { return core_->cwd(); }

bool NeedsMoreInput(std::string_view text) {
  const Limits limits;
  const OwnTask task(std::make_shared<Quota>(limits), limits.timeout);
  try {
    const syntax::Parsed<syntax::Program> program = syntax::Parse(text);
    return program ? program->open_ended : program.error().incomplete;
  } catch (const Stop&) {
    return false;  // Running it will name the limit.
  }
}

}  // namespace shunt
