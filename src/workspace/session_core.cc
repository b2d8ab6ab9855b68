#include "workspace/session_core.h"

#include "base/scope_exit.h"
#include "base/text.h"
#include "workspace/line.h"
#include "workspace/own_task.h"
#include "workspace/parking.h"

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
  if (const std::shared_ptr<Parking> line = parking()) {
    turns_.Close();
    line->Join();
  }
  const OwnTask task(quota_, kNoTimeout);
  shell_.reset();
  if (is_copy_) return;
  workspace_->open_sessions.Remove(id(), this);
  if (!workspace_->keeper.is_durable()) workspace_->asks.Forget(id());
}

void SessionCore::Suspend() {
  const bool is_inside = IsInside();
  const OwnTask task(quota_, kNoTimeout);
  const std::shared_ptr<Parking> parked =
      !is_inside && ParkedImage() != nullptr ? parking() : nullptr;
  turns_.Close();
  if (parked != nullptr) parked->Join();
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

std::shared_ptr<SessionCore::Parking> SessionCore::parking() const {
  const std::lock_guard lock(mutex_);
  return parking_.lock();
}

SessionImagePtr SessionCore::ParkedImage() const {
  const std::shared_ptr<Parking> line = parking();
  return line != nullptr ? line->ImageIfParked() : nullptr;
}

void SessionCore::NoteDirectory() {
  const std::lock_guard lock(mutex_);
  cwd_ = shell_->cwd();
}

LineResult SessionCore::Run(std::string_view text, const RunOptions& options) {
  const bool may_park = options.park_for && !options.dry_run && access_.clearance.may_ask();
  if (const std::shared_ptr<Parking> earlier = may_park && !IsInside() ? parking() : nullptr) {
    if (std::optional<LineResult> resumed = earlier->Resume(text, options))
      return *std::move(resumed);
  }
  const auto budget = TakeTurn(options);
  if (!budget) return Refused(budget.error(), options);
  std::shared_ptr<Parking> line;
  const ScopeExit give_back([&] {
    if (line == nullptr) turns_.GiveBack();
  });
  if (options.dry_run) return DryRun(text, options, **budget);
  if (may_park) {
    line = std::make_shared<Parking>(*this, text, options, *budget);
    {
      const std::lock_guard lock(mutex_);
      parking_ = line;
    }
    return line->Start();
  }
  LineResult result = Line(*this, text, options, **budget).Run();
  NoteDirectory();
  return result;
}

Explanation SessionCore::Explain(std::string_view text, const RunOptions& options) {
  // Taking the turn would drop a parked line.
  if (const SessionImagePtr image = IsInside() ? nullptr : ParkedImage()) {
    SessionCore copy(workspace_, access_, identity_, quota_);
    const Expected<void> loaded = copy.Reset(*image);
    return loaded ? copy.Explain(text, options)
                  : Explanation{Explanation::Outcome::kError, loaded.error().message};
  }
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

Result<void> SessionCore::Perform(std::string_view name, std::string_view path,
                                  const Operation& operation) {
  std::optional<Recorder> recorder;
  if (workspace_->audit)
    recorder.emplace(*workspace_, identity_, profile(), std::nullopt, /*is_dry_run=*/false);
  const OwnTask task(quota_, workspace_->limits.timeout);
  const Result<void> done =
      PerformAdmitted(operation, *task.budget(), recorder ? &*recorder : nullptr);
  if (!recorder && !workspace_->keeper.is_durable()) return done;
  task.budget()->Finish();
  const OwnTask concluding(quota_, kNoTimeout);
  const Expected<void> saved = workspace_->keeper.Save();
  const Expected<void> recorded =
      recorder ? recorder->EndFileCall(name, path, done) : Expected<void>();
  if (done && !recorded) return Fail(EIO, "its audit record is lost: " + recorded.error().message);
  return saved || !done ? done : Fail(EIO, saved.error().message);
}

Result<void> SessionCore::PerformAdmitted(const Operation& operation, const Budget& budget,
                                          policy::Witness* witness) {
  policy::Admission::Setup setup = AdmissionSetup();
  setup.witness = witness;
  policy::Admission admission(setup);
  const std::string directory = cwd();
  try {
    const Result<void> done = operation(Files(admission.files(), {.cwd = directory}));
    const std::optional<Refusal> refusal = admission.first_refusal();
    if (done || !refusal) return done;
    return Fail(done.error().code, fmt::format("{} ({})", done.error().Message(), refusal->reason));
  } catch (const Stop&) {
    const std::optional<Refusal> refusal = admission.first_refusal();
    if (refusal && refusal->kind == Refusal::Kind::kPending)
      return Fail(EACCES,
                  fmt::format("requires approval: {} (ask {})", refusal->reason, refusal->ask_id));
    return Fail(ECANCELED, std::string(TrimSpace(budget.ending().message)));
  } catch (const std::exception& error) {
    return Fail(EIO, error.what());
  }
}

policy::Admission::Setup SessionCore::AdmissionSetup() const {
  const MountSetPtr mounts = throwaway_ != nullptr ? throwaway_ : workspace_->keeper.mounts();
  return {.clearance = access_.clearance,
          .identity = identity_,
          .asks = workspace_->asks,
          .mounts = mounts->Table(access_.mount_modes),
          .history = &history_,
          .is_dry_run = throwaway_ != nullptr,
          .surroundings = workspace_->surroundings,
          .mode = workspace_->mode};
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
