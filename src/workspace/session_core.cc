#include "workspace/session_core.h"

#include "base/random_id.h"
#include "base/scope_exit.h"
#include "base/text.h"
#include "workspace/line.h"
#include "workspace/own_task.h"

namespace shunt::workspace {

SessionCore::SessionCore(std::shared_ptr<WorkspaceCore> workspace, const Access& access,
                         std::string agent_id)
    : workspace_(std::move(workspace)),
      access_(access),
      identity_{NewUuid(), std::move(agent_id)},
      quota_(std::make_shared<Quota>(workspace_->limits)),
      turns_(quota_),
      output_(workspace_->limits.output) {
  const OwnTask task(quota_, kNoTimeout);
  shell_.emplace(Visible(workspace_->env));
}

SessionCore::~SessionCore() {
  const OwnTask task(quota_, kNoTimeout);
  shell_.reset();
  workspace_->asks.Forget(id());
}

void SessionCore::Close() {
  turns_.Close();
  shell_->KillJobs();
  workspace_->asks.Forget(id());
  if (turns_.IsInside()) return;
  const OwnTask task(quota_, kNoTimeout);
  shell_->WaitForJobs();
}

std::expected<std::shared_ptr<Budget>, Ending> SessionCore::TakeTurn(const RunOptions& options) {
  return turns_.Take(options.timeout.value_or(workspace_->limits.timeout),
                     options.cancel ? options.cancel->state_.get() : nullptr);
}

LineResult SessionCore::Run(std::string_view text, const RunOptions& options) {
  const auto budget = TakeTurn(options);
  if (!budget) {
    const Ending& ending = budget.error();
    if (!options.on_output) return {.exit_code = ending.status, .err = ending.message};
    std::ignore =
        policy::CallHost([&] { return options.on_output(OutputStream::kStderr, ending.message); });
    return {.exit_code = ending.status};
  }
  const ScopeExit give_back([this] { turns_.GiveBack(); });
  LineResult result = Line(*this, text, options, **budget).Run();
  const std::lock_guard lock(cwd_mutex_);
  cwd_ = shell_->cwd();
  return result;
}

Explanation SessionCore::Explain(std::string_view text, const RunOptions& options) {
  const auto budget = TakeTurn(options);
  if (!budget)
    return {Explanation::Outcome::kError, std::string(TrimSpace(budget.error().message))};
  const ScopeExit give_back([this] { turns_.GiveBack(); });
  return Line(*this, text, options, **budget).Explain();
}

std::string SessionCore::cwd() const {
  const std::lock_guard lock(cwd_mutex_);
  return cwd_;
}

Result<void> SessionCore::Perform(const Operation& operation) {
  const OwnTask task(quota_, workspace_->limits.timeout);
  policy::Admission admission(AdmissionSetup());
  const std::string directory = cwd();
  try {
    const Result<void> done = operation(Files(admission.files(), {.cwd = directory}));
    const std::optional<Refusal> refusal = admission.first_refusal();
    if (done || !refusal) return done;
    return Fail(done.error().code, fmt::format("{} ({})", done.error().Message(), refusal->reason));
  } catch (const Stop&) {
    const std::optional<Refusal> refusal = admission.first_refusal();
    if (refusal)
      return Fail(EACCES,
                  fmt::format("requires approval: {} (ask {})", refusal->reason, refusal->ask_id));
    return Fail(ECANCELED, std::string(TrimSpace(task.budget()->ending().message)));
  } catch (const std::exception& error) {
    return Fail(EIO, error.what());
  }
}

policy::Admission::Setup SessionCore::AdmissionSetup() const {
  return {access_.clearance, identity_, workspace_->asks,
          *access_.mounts,   &history_, static_cast<bool>(workspace_->audit)};
}

std::vector<Environment::Variable> SessionCore::Visible(
    const std::map<std::string, std::string>& variables) const {
  std::vector<Environment::Variable> visible;
  for (const auto& [name, value] : variables) {
    if (!access_.clearance.rules.HidesVariable(name)) visible.emplace_back(name, value);
  }
  return visible;
}

}  // namespace shunt::workspace
