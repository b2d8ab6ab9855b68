#include "workspace/session_core.h"

#include "base/scope_exit.h"
#include "base/text.h"
#include "workspace/line.h"
#include "workspace/own_task.h"

namespace shunt::workspace {

SessionCore::SessionCore(std::shared_ptr<WorkspaceCore> workspace, const Access& access,
                         policy::Identity identity, const std::shared_ptr<Quota>& quota)
    : workspace_(std::move(workspace)),
      access_(access),
      identity_(std::move(identity)),
      quota_(quota != nullptr ? quota : std::make_shared<Quota>(workspace_->limits)),
      turns_(quota_),
      output_(workspace_->limits.output),
      is_copy_(quota != nullptr) {}

SessionCore::~SessionCore() {
  const OwnTask task(quota_, kNoTimeout);
  shell_.reset();
  if (is_copy_) return;
  workspace_->open_sessions.Remove(id(), this);
  if (!workspace_->keeper.is_durable()) workspace_->asks.Forget(id());
}

void SessionCore::Suspend() {
  const bool is_inside = IsInside();
  const OwnTask task(quota_, kNoTimeout);
  turns_.Close();
  std::unique_lock lock(mutex_);
  const std::shared_ptr<shell::SessionShell> shell = shell_;
  lock.unlock();
  shell->KillJobs();
  if (!is_inside) shell->WaitForJobs();
}

void SessionCore::Close() {
  Suspend();
  if (closed_.exchange(true)) return;
  const OwnTask task(quota_, kNoTimeout);
  workspace_->open_sessions.Remove(id(), this);
  workspace_->asks.Forget(id());
  std::ignore = workspace_->keeper.Save([this](WorkspaceImage& kept) { kept.Put(id(), nullptr); });
}

LineResult SessionCore::Refused(const Ending& ending, const RunOptions& options) {
  if (!options.on_output) return {.exit_code = ending.status, .err = ending.message};
  std::ignore =
      policy::CallHost([&] { return options.on_output(OutputStream::kStderr, ending.message); });
  return {.exit_code = ending.status};
}

std::expected<std::shared_ptr<Budget>, Ending> SessionCore::TakeTurn(const RunOptions& options) {
  return turns_.Take(options.timeout.value_or(workspace_->limits.timeout),
                     options.cancel ? options.cancel->state_.get() : nullptr);
}

LineResult SessionCore::Run(std::string_view text, const RunOptions& options) {
  const auto budget = TakeTurn(options);
  if (!budget) return Refused(budget.error(), options);
  const ScopeExit give_back([this] { turns_.GiveBack(); });
  if (options.dry_run) return DryRun(text, options, **budget);
  LineResult result = Line(*this, text, options, **budget).Run();
  const std::lock_guard lock(mutex_);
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
  const std::lock_guard lock(mutex_);
  return cwd_;
}

Result<void> SessionCore::Perform(const Operation& operation) {
  const OwnTask task(quota_, workspace_->limits.timeout);
  const Result<void> done = PerformAdmitted(operation, *task.budget());
  if (!workspace_->keeper.is_durable()) return done;
  const OwnTask saving(quota_, kNoTimeout);
  const Expected<void> saved = workspace_->keeper.Save();
  return saved || !done ? done : Fail(EIO, saved.error().message);
}

Result<void> SessionCore::PerformAdmitted(const Operation& operation, const Budget& budget) {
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
    return Fail(ECANCELED, std::string(TrimSpace(budget.ending().message)));
  } catch (const std::exception& error) {
    return Fail(EIO, error.what());
  }
}

policy::Admission::Setup SessionCore::AdmissionSetup() const {
  const MountSetPtr mounts = is_copy_ ? throwaway_ : workspace_->keeper.mounts();
  return {access_.clearance, identity_,
          workspace_->asks,  mounts->Table(access_.mount_modes),
          &history_,         static_cast<bool>(workspace_->audit),
          is_copy_,          workspace_->surroundings};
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
