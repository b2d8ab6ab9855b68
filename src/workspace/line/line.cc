#include "workspace/line/line.h"

#include <thread>

#include "base/io/fd_stream.h"
#include "base/io/memory_stream.h"
#include "base/scope_exit.h"
#include "base/tasks/cleanup.h"
#include "base/tasks/own_task.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "policy/explain.h"
#include "vfs/dev.h"
#include "workspace/line/parking.h"

namespace shunt::workspace {
namespace {

constexpr int kSyntaxErrorStatus = 2;

std::unexpected<Ending> BadCall(std::string_view problem) {
  return std::unexpected(Ending{kSyntaxErrorStatus, fmt::format("shunt: {}\n", problem)});
}

// They still hold what made the line pass its limit, and the next line must not fail for that.
void AwaitStoppedJobs(Budget& budget) {
  const Deadline until = After(std::chrono::seconds(2));
  while (*budget.line_threads() > 0 && Clock::now() < until)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

// For a stream that outlives every job that holds it, as the session's own do.
StreamPtr Unowned(Stream& stream) { return {std::shared_ptr<void>(), &stream}; }

}  // namespace

SessionCore::Line::Line(SessionCore& session, std::string_view text, const RunOptions& options,
                        Budget& budget)
    : session_(session),
      shell_(*session.shell_),
      core_(*session.workspace_),
      text_(text),
      options_(options),
      budget_(budget),
      running_(std::make_shared<RunningLine>(core_, session.AdmissionSetup(), session.history_,
                                             session.local_network_, shell_.processes(), text,
                                             options.dry_run)) {}

template <typename Body>
std::optional<Ending> SessionCore::Line::Guard(Body body) {
  Task task(budget_);
  const TaskScope scope(task);
  try {
    body();
  } catch (const BrokenPipe&) {
    budget_.End({BrokenPipe::kStatus, {}, Ending::Reach::kLineOnly});
  } catch (const Stop&) {
    budget_.End({kShuntFailedStatus, "shunt: the line was stopped\n"});
  } catch (const std::bad_alloc&) {
    budget_.End({kShuntFailedStatus, "shunt: the host is out of memory\n"});
  } catch (const std::exception& error) {
    budget_.End({kShuntFailedStatus, fmt::format("shunt: internal error: {}\n", error.what())});
  } catch (...) {
    budget_.End({kShuntFailedStatus, "shunt: internal error\n"});
  }
  budget_.Finish();
  return budget_.ended() ? std::optional(budget_.ending()) : std::nullopt;
}

LineResult SessionCore::Line::Run(const std::shared_ptr<Parking>& parking) {
  parking_ = parking;
  std::expected<int, Ending> status = 0;
  const std::optional<Ending> stopped = Guard([&] {
    session_.output_.Begin(budget_, options_);
    Task::Current()->Check(budget_.start());
    status = Execute();
    if (options_.wait_for_jobs) shell_.WaitForJobs();
    if (parking != nullptr) parking->CloseOnceResumed();
  });
  const bool is_dropped = parking != nullptr && parking->Close();
  if (stopped && stopped->status == kShuntFailedStatus) AwaitStoppedJobs(budget_);
  if (stopped) status = std::unexpected(*stopped);
  if (!status) shell_.SetStatus(status.error().status);
  return Conclude({.exit_code = status ? *status : status.error().status},
                  status ? "" : status.error().message,
                  is_dropped ? Recorder::Stage::kDropped : Recorder::Stage::kEnded);
}

LineResult SessionCore::Line::Park(std::string_view command, const Refusal& pending) {
  return Conclude({.exit_code = policy::kRefusedStatus, .refusal = pending},
                  policy::DescribeRefusal(command, pending), Recorder::Stage::kParked);
}

void SessionCore::Line::Resume(const RunOptions& options) {
  const OwnTask task(session_.quota_, kNoTimeout);
  session_.output_.Begin(budget_, options);
  if (const std::expected<void, Ending> recorded = RecordStart(); !recorded)
    budget_.End(recorded.error());
}

LineResult SessionCore::Line::Conclude(LineResult result, std::string message,
                                       Recorder::Stage stage) {
  policy::Admission& admission = running_->admission;
  if (std::optional<Refusal> first = admission.TakeRefusal()) result.refusal = std::move(first);
  result.runtimes = running_->launcher.TakeRuntimes();

  Recorder* const recorder = running_->recorder.get();
  if (recorder == nullptr && parking_ == nullptr && !options_.on_output &&
      !core_.state.is_durable()) {
    // Nothing is left that could wait.
    session_.output_.End(session_.quota_->TakeNotices() + message, result);
    return result;
  }

  const OwnTask unstoppable(session_.quota_, kNoTimeout);
  const auto admit_loss = [&](std::string_view what, const Expected<void>& outcome) {
    if (outcome) return;
    message += fmt::format("shunt: the line is over, but {}: {}\n", what, outcome.error().message);
    if (result.exit_code == 0) result.exit_code = kShuntFailedStatus;
  };
  // A parked line has not finished, so only its ask is saved.
  const bool is_parked = stage == Recorder::Stage::kParked;
  admit_loss("it is not saved",
             is_parked ? session_.workspace_->state.SaveUnlessHosted() : session_.Save());

  if (recorder != nullptr && !is_unrecorded_ &&
      (decision_ || result.exit_code != 0 || !text_.empty())) {
    RecordedDecision recorded = RecordDecision();
    if (!decision_ && result.exit_code != 0)
      recorded.explanation = {Explanation::Outcome::kError, std::string(TrimSpace(message))};
    admit_loss("its audit record is lost", RecordEnd(recorded, result, stage));
    RunCleanup([&] { recorder->ReportJobs(); });  // One may have ended just now.
  }
  const OwnTask delivering(session_.quota_, kConcludingTime);
  session_.output_.End(session_.quota_->TakeNotices() + message, result);
  return result;
}

// The sink has what is left of the line's time, and a moment more.
Expected<void> SessionCore::Line::RecordEnd(const RecordedDecision& recorded,
                                            const LineResult& result, Recorder::Stage stage) {
  constexpr std::chrono::seconds kMoment{1};
  const OwnTask task(session_.quota_, kMoment);
  if (!budget_.ended())
    task.budget()->MoveDeadline(std::max(budget_.deadline(), task.budget()->deadline()));
  try {
    return running_->recorder->End(recorded, result, running_->admission.has_asked(), stage);
  } catch (const Stop&) {
    return Fail("the audit gave no answer in time");
  }
}

RecordedDecision SessionCore::Line::RecordDecision() {
  RecordedDecision recorded{.chosen = options_.runtime, .has_values = core_.audit_values};
  if (!decision_) return recorded;
  if (!foreseen_)
    foreseen_ =
        policy::Explain(running_->decider, *analyzed_, *decision_, policy::Purpose::kRecord);
  recorded.explanation = *foreseen_;
  policy::AddObjections(running_->decider, *analyzed_, recorded.explanation);
  recorded.facts = analyzed_->facts;
  if (blind_) WithholdValues(recorded, *blind_);
  if (recorded.facts.size() == analyzed_->facts.size() && !session_.profile_.pre_command.empty()) {
    for (std::size_t i = 0; i < recorded.facts.size(); ++i)
      recorded.facts[i].was_reached = running_->decider.HasJudged(analyzed_->ctx.commands[i].words);
  }
  return recorded;
}

std::expected<void, Ending> SessionCore::Line::RecordStart() {
  Recorder* const recorder = running_->recorder.get();
  if (recorder == nullptr) return {};
  const Expected<void> written = recorder->Start(RecordDecision(), exported_);
  if (written) return {};
  is_unrecorded_ = true;
  return std::unexpected(
      Ending{kShuntFailedStatus,
             fmt::format("shunt: the audit cannot be written, so the line does not run: {}\n",
                         written.error().message)});
}

std::expected<syntax::Program, Ending> SessionCore::Line::Prepare() {
  if (text_.contains('\0')) return BadCall("the line holds a NUL byte");
  if (const Expected<void> valid = CheckVariables(options_.env); !valid)
    return BadCall("env: " + valid.error().message);
  env_ = session_.Visible(options_.env);
  if (options_.cwd) {
    cwd_ = NormalizePath(shell_.cwd(), *options_.cwd);
    const Expected<FileInfo> info = running_->admission.files().Stat({}, *cwd_, Follow::kYes);
    if (!info || !info->is_directory()) {
      return BadCall(fmt::format("cwd: {}: {}", *options_.cwd,
                                 (info ? Error{.code = ENOTDIR} : info.error()).Message()));
    }
  }
  syntax::Parsed<syntax::Program> program = shell_.Parse(text_);
  if (!program)
    return std::unexpected(Ending{kSyntaxErrorStatus, shell::DescribeSyntaxError(program.error())});
  return *std::move(program);
}

std::expected<int, Ending> SessionCore::Line::Execute() {
  const syntax::Program program = SHUNT_TRY(Prepare());
  if (program.statements.empty()) return 0;
  // Like a terminal's history file, it gains a line when that is over.
  const ScopeExit remember([this] { session_.history_.Add(text_); });
  return Execute(program);
}

std::expected<int, Ending> SessionCore::Line::Execute(const syntax::Program& program) {
  policy::Admission& admission = running_->admission;
  if (core_.audit || admission.profile().may_ask())
    admission.SetLine(text_, exported_ = Exported());
  if (core_.audit || running_->decider.needs_line() || options_.runtime) {
    const policy::AnalyzedLine& line = analyzed_.emplace(Analyze(program));
    if (core_.audit && !core_.audit_values) blind_ = Analyze(program, /*blind=*/true);
    const policy::LineDecision& decision = decision_.emplace(
        running_->decider.DecideLine(line, options_.runtime, policy::Purpose::kRun));
    if (decision.routing.refusal) {
      admission.Note(*decision.routing.refusal);
      return std::unexpected(decision.Refuse());
    }
    SHUNT_TRY(RecordStart());
    if (decision.line_runtime != nullptr) {
      admission.SetWaiter(parking_);
      const int status = running_->launcher.RunWholeLine(*decision.line_runtime, line,
                                                         {{}, Streams(), Exported(), line.ctx.cwd});
      shell_.SetStatus(status);
      return status;
    }
  }
  admission.SetWaiter(parking_);
  return shell_.Run(program, {running_->services(), Streams(), cwd_, env_, options_.arguments,
                              options_.isolated});
}

Explanation SessionCore::Line::Explain() {
  std::expected<Explanation, Ending> explanation;
  const std::optional<Ending> stopped = Guard([&] {
    const std::expected<syntax::Program, Ending> program = Prepare();
    if (!program) {
      explanation = std::unexpected(program.error());
    } else if (!program->statements.empty()) {
      policy::Admission& admission = running_->admission;
      admission.SetLine(text_, Exported());
      const policy::AnalyzedLine line = Analyze(*program);
      policy::Decider& decider = running_->decider;
      constexpr auto kPurpose = policy::Purpose::kExplain;
      explanation = policy::Explain(decider, line,
                                    decider.DecideLine(line, options_.runtime, kPurpose), kPurpose);
    }
  });
  if (stopped) explanation = std::unexpected(*stopped);
  if (explanation) return *std::move(explanation);
  return {Explanation::Outcome::kError, std::string(TrimSpace(explanation.error().message))};
}

policy::AnalyzedLine SessionCore::Line::Analyze(const syntax::Program& program, bool blind) const {
  const Environment exported = Exported();
  policy::AnalyzedLine line =
      policy::AnalyzeLine(program, shell_,
                          {.line = std::string(text_),
                           .cwd = cwd_ ? *cwd_ : shell_.cwd(),
                           .env = {exported.variables().begin(), exported.variables().end()},
                           .session_id = session_.id(),
                           .agent_id = session_.identity_.agent_id,
                           .mounts = MountPrefixes(running_->admission.mounts()),
                           .profile = session_.profile_.name},
                          blind ? nullptr : &env_);
  for (policy::CommandFacts& facts : line.facts)
    facts.has_unknown_text |= !options_.input.empty() && !facts.input && !facts.input_file;
  return line;
}

Descriptors SessionCore::Line::Streams() const {
  // A command such as rg tells by the type of stdin whether it was given any input.
  StreamPtr in = options_.input_fd >= 0   ? MakeFdSource(options_.input_fd)
                 : options_.input.empty() ? Unowned(NullInput())
                                          : MakeTextSource(options_.input);
  return {std::move(in), Unowned(session_.output_.stream(OutputStream::kStdout)),
          Unowned(session_.output_.stream(OutputStream::kStderr))};
}

Environment SessionCore::Line::Exported() const {
  Environment exported = shell_.Exported();
  for (const auto& [name, value] : env_) exported = exported.With(name, value);
  return exported;
}

}  // namespace shunt::workspace
