#include "workspace/session/session_core.h"

#include "base/tasks/own_task.h"
#include "base/tasks/thread_pool.h"
#include "base/text/text.h"
#include "workspace/line/line.h"
#include "workspace/line/parking.h"

namespace shunt::workspace {

SessionCore::SessionCore(std::shared_ptr<WorkspaceCore> workspace,
                         const policy::CompiledProfile& profile, policy::Identity identity,
                         const std::shared_ptr<Quota>& quota)
    : workspace_(std::move(workspace)),
      profile_(profile),
      identity_(std::move(identity)),
      quota_(quota != nullptr ? quota
                              : std::make_shared<Quota>(workspace_->limits, workspace_->cpu)),
      queue_(std::make_shared<LineQueue>(quota_)),
      output_(workspace_->limits.output),
      is_copy_(quota != nullptr) {}

SessionCore::~SessionCore() {
  if (const std::shared_ptr<Parking> line = parking()) {
    queue_->Close();
    line->Join();
  }
  const OwnTask task(quota_, kNoTimeout);
  shell_.reset();
  if (is_copy_) return;
  workspace_->open_sessions.Remove(id(), this);
  if (!workspace_->state.is_durable()) workspace_->asks.Forget(id());
}

void SessionCore::Suspend() {
  const bool is_inside = IsInside();
  const OwnTask task(quota_, kNoTimeout);
  const std::shared_ptr<Parking> parked =
      !is_inside && ParkedImage() != nullptr ? parking() : nullptr;
  queue_->Close();
  if (parked != nullptr) parked->Join();
  // The cancelled line has yet to be saved.
  if (!is_inside && workspace_->state.is_durable())
    queue_->AwaitIdle(After(std::chrono::seconds(5)));
  std::unique_lock lock(mutex_);
  const std::shared_ptr<shell::SessionShell> shell = shell_;
  lock.unlock();
  if (parked != nullptr) {
    quota_->AddNotice(
        "shunt: the workspace was closed while a line waited for approval; what that line had "
        "done until then remains\n");
  }
  if (shell->HasRunningJobs())
    quota_->AddNotice("shunt: the workspace was closed, which ended the background jobs\n");
  shell->KillJobs();
  if (is_inside) return;
  shell->WaitForJobs();
  if (queue_->IsIdle()) SaveWhatJobsLeft();
}

void SessionCore::Close() {
  Suspend();
  if (closed_.exchange(true)) return;
  const OwnTask task(quota_, kNoTimeout);
  workspace_->open_sessions.Remove(id(), this);
  workspace_->asks.Forget(id());
  std::ignore =
      workspace_->state.SaveUnlessHosted([this](WorkspaceImage& kept) { kept.Put(id(), nullptr); });
}

LineResult SessionCore::Refused(const Ending& ending, const RunOptions& options) {
  SessionOutput output(ending.message.size());
  const OwnTask task(std::make_shared<Quota>(Limits()), kConcludingTime);
  output.Begin(*task.budget(), options);
  LineResult result{.exit_code = ending.status};
  output.End(ending.message, result);
  return result;
}

LineQueue::Request SessionCore::RequestFor(const RunOptions& options) const {
  return {options.timeout.value_or(workspace_->limits.timeout),
          options.cancel ? options.cancel->state_ : nullptr};
}

TurnOrEnding SessionCore::Pause() { return queue_->Take({kNoTimeout}); }

std::shared_ptr<SessionCore::Parking> SessionCore::parking() const {
  const std::lock_guard lock(mutex_);
  return parking_.lock();
}

SessionImagePtr SessionCore::ParkedImage() const {
  const std::shared_ptr<Parking> line = parking();
  return line != nullptr ? line->ImageIfParked() : nullptr;
}

bool SessionCore::IsIdle() const {
  if (!queue_->IsIdle()) return false;
  const std::lock_guard lock(mutex_);
  return !shell_->HasRunningJobs() && !shell_->HasDescriptors();
}

void SessionCore::NoteDirectory() {
  if (cwd_ == shell_->cwd()) return;  // Only whoever has the turn changes it.
  const std::lock_guard lock(mutex_);
  cwd_ = shell_->cwd();
}

bool SessionCore::MayPark(const RunOptions& options) const {
  return options.park_for && !options.dry_run && profile_.may_ask();
}

std::shared_ptr<SessionCore::Parking> SessionCore::Resume(std::string_view text,
                                                          const RunOptions& options) {
  std::shared_ptr<Parking> earlier = MayPark(options) && !IsInside() ? parking() : nullptr;
  return earlier != nullptr && earlier->Resume(text, options) ? earlier : nullptr;
}

LineResult SessionCore::Run(std::string_view text, const RunOptions& options) {
  if (const std::shared_ptr<Parking> resumed = Resume(text, options)) return resumed->AwaitReply();
  TurnOrEnding turn = queue_->Take(RequestFor(options));
  return RunInTurn(turn, text, options);
}

void SessionCore::Start(std::string text, RunOptions options,
                        std::function<void(LineResult)> done) {
  if (const std::shared_ptr<Parking> resumed = Resume(text, options))
    return RunOnPoolOrHere(
        [self = shared_from_this(), resumed, done] { done(resumed->AwaitReply()); });
  const LineQueue::Request request = RequestFor(options);
  Enqueue(request,
          [this, text = std::move(text), options = std::move(options),
           done = std::move(done)](TurnOrEnding& turn) { done(RunInTurn(turn, text, options)); });
}

void SessionCore::Enqueue(const LineQueue::Request& request,
                          std::move_only_function<void(TurnOrEnding&)> work) {
  auto in_turn = [self = shared_from_this(), tag = request.caller_tag,
                  work = std::move(work)](TurnOrEnding turn) mutable {
    const CallerTagScope scope(tag);
    work(turn);
  };
  queue_->Join(request, [in_turn = std::move(in_turn)](TurnOrEnding turn) mutable {
    RunOnPoolOrHere([in_turn = std::move(in_turn), turn = std::move(turn)]() mutable {
      in_turn(std::move(turn));
    });
  });
}

LineResult SessionCore::RunInTurn(TurnOrEnding& turn, std::string_view text,
                                  const RunOptions& options) try {
  if (!turn) return Refused(turn.error(), options);
  if (options.may_start && !options.may_start()) return Refused(Ending::Cancelled(), options);
  if (options.dry_run) return DryRun(text, options, *turn->budget());
  if (MayPark(options)) {
    const auto line = std::make_shared<Parking>(*this, text, options, *std::move(turn));
    {
      const std::lock_guard lock(mutex_);
      parking_ = line;
    }
    line->Start();
    return line->AwaitReply();
  }
  LineResult result = Line(*this, text, options, *turn->budget()).Run();
  NoteDirectory();
  return result;
} catch (const std::exception& error) {
  return {.exit_code = kShuntFailedStatus, .err = fmt::format("shunt: {}\n", error.what())};
}

Explanation SessionCore::Explain(std::string_view text, const RunOptions& options) {
  // Taking the turn would drop a parked line.
  if (const SessionImagePtr image = IsInside() ? nullptr : ParkedImage()) {
    SessionCore copy(workspace_, profile_, identity_, quota_);
    const Expected<void> loaded = copy.Reset(*image);
    return loaded ? copy.Explain(text, options)
                  : Explanation{Explanation::Outcome::kError, loaded.error().message};
  }
  TurnOrEnding turn = queue_->Take(RequestFor(options));
  return ExplainInTurn(turn, text, options);
}

void SessionCore::StartExplaining(std::string text, RunOptions options,
                                  std::function<void(Explanation)> done) {
  if (ParkedImage() != nullptr) {
    return RunOnPoolOrHere([=, self = shared_from_this(), tag = CurrentCallerTag()] {
      const CallerTagScope scope(tag);
      done(self->Explain(text, options));
    });
  }
  Enqueue(RequestFor(options),
          [=, this](TurnOrEnding& turn) { done(ExplainInTurn(turn, text, options)); });
}

Explanation SessionCore::ExplainInTurn(TurnOrEnding& turn, std::string_view text,
                                       const RunOptions& options) try {
  if (!turn) return {Explanation::Outcome::kError, std::string(TrimSpace(turn.error().message))};
  if (options.may_start && !options.may_start()) return {Explanation::Outcome::kError, "cancelled"};
  return Line(*this, text, options, *turn->budget()).Explain();
} catch (const std::exception& error) {
  return {Explanation::Outcome::kError, error.what()};
}

std::string SessionCore::cwd() const {
  const std::lock_guard lock(mutex_);
  return cwd_;
}

class SessionCore::FileRun final : public FileAccessAdapter {
 public:
  FileRun(SessionCore& session, std::vector<std::string> shown)
      : words(std::move(shown)), session_(session) {}

  const std::vector<std::string> words;
  policy::Admission::ApprovedRuns approved;

 private:
  Expected<void> Perform(std::string_view name, std::string_view path,
                         const Operation& operation) override {
    return session_.PerformIn(this, name, path, operation);
  }

  SessionCore& session_;
};

void SessionCore::AsCommand(std::vector<std::string> words,
                            const std::function<void(FileAccess&)>& steps) {
  FileRun run(*this, std::move(words));
  steps(run);
}

Expected<void> SessionCore::Perform(std::string_view name, std::string_view path,
                                    const Operation& operation) {
  return PerformIn(nullptr, name, path, operation);
}

Expected<void> SessionCore::PerformIn(FileRun* run, std::string_view name, std::string_view path,
                                      const Operation& operation) {
  std::optional<Recorder> recorder;
  if (workspace_->audit)
    recorder.emplace(*workspace_, identity_, profile(), std::nullopt, /*is_dry_run=*/false);
  const OwnTask task(quota_, workspace_->limits.timeout);
  const Expected<void> done =
      PerformAdmitted(run, operation, *task.budget(), recorder ? &*recorder : nullptr);
  if (!recorder && !workspace_->state.is_durable()) return done;
  task.budget()->Finish();
  const OwnTask concluding(quota_, kNoTimeout);
  const Expected<void> saved = workspace_->state.SaveUnlessHosted();
  const Expected<void> recorded =
      recorder ? recorder->EndFileCall(name, path, done) : Expected<void>();
  if (done && !recorded) return Fail(EIO, "its audit record is lost: " + recorded.error().message);
  return saved || !done ? done : Fail(EIO, saved.error().message);
}

Expected<void> SessionCore::PerformAdmitted(FileRun* run, const Operation& operation,
                                            const Budget& budget, policy::AuditListener* listener) {
  policy::Admission::Setup setup = AdmissionSetup();
  setup.listener = listener;
  setup.approved_runs = run != nullptr ? &run->approved : nullptr;
  policy::Admission admission(setup);
  const std::string directory = cwd();
  try {
    Caller caller{.cwd = directory};
    if (run != nullptr) caller.words = run->words;
    const Expected<void> done = operation(Files(admission.files(), caller));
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
  const MountSetPtr mounts = throwaway_ != nullptr ? throwaway_ : workspace_->state.mounts();
  return {.profile = profile_,
          .identity = identity_,
          .asks = workspace_->asks,
          .mounts = mounts->Table(profile_.mount_modes),
          .history = &history_,
          .surroundings = workspace_->surroundings,
          .mode = workspace_->mode};
}

std::vector<Environment::Variable> SessionCore::Visible(
    const std::map<std::string, std::string>& variables) const {
  std::vector<Environment::Variable> visible;
  for (const auto& [name, value] : variables) {
    if (!profile_.rules.HidesVariable(name)) visible.emplace_back(name, value);
  }
  return visible;
}

}  // namespace shunt::workspace
