#include "workspace/line.h"

#include "base/fd_stream.h"
#include "base/memory_stream.h"
#include "base/path.h"
#include "base/scope_exit.h"
#include "base/text.h"
#include "vfs/dev.h"
#include "workspace/audit.h"
#include "workspace/explain.h"
#include "workspace/own_task.h"

namespace shunt::workspace {
namespace {

constexpr int kSyntaxErrorStatus = 2;

std::unexpected<Ending> BadCall(std::string_view problem) {
  return std::unexpected(Ending{kSyntaxErrorStatus, fmt::format("shunt: {}\n", problem)});
}

// The session owns its output streams, and outlives every job that holds one.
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
      dispatcher_(
          std::make_shared<LineDispatcher>(core_, session.AdmissionSetup(), session.history_)) {}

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

LineResult SessionCore::Line::Run() {
  if (core_.audit) start_ = std::chrono::system_clock::now();
  std::expected<int, Ending> status = 0;
  const std::optional<Ending> stopped = Guard([&] {
    session_.output_.Begin(budget_, options_.on_output);
    CheckBudgetNow();
    status = Execute();
    if (options_.wait_for_jobs) shell_.WaitForJobs();
  });
  if (stopped) status = std::unexpected(*stopped);

  LineResult result{.exit_code = status ? *status : status.error().status,
                    .refusal = dispatcher_->admission().first_refusal(),
                    .runtimes = dispatcher_->TakeRuntimes()};
  if (!status) shell_.SetStatus(result.exit_code);
  Budget unstoppable(session_.quota_, kNoTimeout);
  Task task(unstoppable);
  const TaskScope scope(task);
  std::string message = status ? "" : status.error().message;
  const auto admit_loss = [&](std::string_view what, std::string_view why) {
    message += fmt::format("shunt: the line is over, but {}: {}\n", what, why);
    if (result.exit_code == 0) result.exit_code = kShuntFailedStatus;
  };
  if (const Expected<void> saved = session_.Save(); !saved)
    admit_loss("it is not saved", saved.error().message);
  if (const std::string failure = core_.audit ? Audit(result, message) : ""; !failure.empty()) {
    admit_loss("its audit record is lost", failure);
  }
  session_.output_.End(session_.quota_->TakeNotices() + message, result);
  return result;
}

std::string SessionCore::Line::Audit(const LineResult& result, std::string_view message) {
  policy::Admission& admission = dispatcher_->admission();
  RecordedDecision recorded{.chosen = options_.runtime, .has_values = core_.audit_values};
  if (decision_) {
    recorded.explanation =
        ExplainDecision(core_, admission, *analyzed_, *decision_, Purpose::kRecord);
    recorded.facts = analyzed_->facts;
    if (blind_) WithholdValues(recorded, *std::move(blind_));
  } else if (result.exit_code != 0) {
    recorded.explanation = {Explanation::Outcome::kError, std::string(TrimSpace(message))};
  } else if (text_.empty()) {
    return {};
  }
  const AuditRecord record{start_,
                           std::chrono::system_clock::now() - start_,
                           session_.identity_,
                           admission.clearance().profile,
                           text_,
                           recorded,
                           result,
                           admission.changed_paths(),
                           WithholdFromChildren(admission.children(), recorded, text_, Exported()),
                           options_.dry_run};
  const auto written = policy::CallHost([&] {
    core_.audit(record.ToJson());
    return true;
  });
  return written ? "" : written.error();
}

std::expected<syntax::Program, Ending> SessionCore::Line::Prepare() {
  if (text_.contains('\0')) return BadCall("the line holds a NUL byte");
  if (const Expected<void> valid = CheckVariables(options_.env); !valid)
    return BadCall("env: " + valid.error().message);
  env_ = session_.Visible(options_.env);
  if (options_.cwd) {
    cwd_ = NormalizePath(shell_.cwd(), *options_.cwd);
    const Result<FileInfo> info = dispatcher_->file_system().Stat({}, *cwd_, Follow::kYes);
    if (!info || !info->is_directory()) {
      return BadCall(fmt::format("cwd: {}: {}", *options_.cwd,
                                 (info ? IoError{ENOTDIR} : info.error()).Message()));
    }
  }
  syntax::Parsed<syntax::Program> program = syntax::Parse(text_);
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
  policy::Admission& admission = dispatcher_->admission();
  if (NeedsAnalysis(core_, admission.clearance()) || options_.runtime) {
    const AnalyzedLine& line = analyzed_.emplace(Analyze(program));
    if (core_.audit && !core_.audit_values) blind_ = Analyze(program, /*blind=*/true);
    const Decision& decision = decision_.emplace(
        Decide(core_, admission, line, options_.runtime, policy::AskLedger::Use::kSpend));
    if (decision.routing.refusal) {
      admission.Note(*decision.routing.refusal);
      return std::unexpected(decision.Refuse());
    }
    dispatcher_->Place(decision.routing.placement);
    if (decision.taker != nullptr) {
      const int status =
          dispatcher_->HandOver(*decision.taker, line, {{}, Streams(), Exported(), line.ctx.cwd});
      shell_.SetStatus(status);
      return status;
    }
  }
  return shell_.Run(program, {dispatcher_, Streams(), cwd_, env_, options_.arguments});
}

Explanation SessionCore::Line::Explain() {
  std::expected<Explanation, Ending> explanation;
  const std::optional<Ending> stopped = Guard([&] {
    const std::expected<syntax::Program, Ending> program = Prepare();
    if (!program) {
      explanation = std::unexpected(program.error());
    } else if (!program->statements.empty()) {
      policy::Admission& admission = dispatcher_->admission();
      const AnalyzedLine line = Analyze(*program);
      const Decision decision =
          Decide(core_, admission, line, options_.runtime, policy::AskLedger::Use::kLook);
      explanation = ExplainDecision(core_, admission, line, decision, Purpose::kExplain);
    }
  });
  if (stopped) explanation = std::unexpected(*stopped);
  if (explanation) return *std::move(explanation);
  return {Explanation::Outcome::kError, std::string(TrimSpace(explanation.error().message))};
}

AnalyzedLine SessionCore::Line::Analyze(const syntax::Program& program, bool blind) const {
  const std::string& cwd = cwd_ ? *cwd_ : shell_.cwd();
  policy::Analysis analysis = policy::Analyze(program, shell_, cwd, blind ? nullptr : &env_);
  const Environment exported = Exported();
  RouteContext ctx{.line = std::string(text_),
                   .commands = std::move(analysis.commands),
                   .cwd = cwd,
                   .env = {exported.variables().begin(), exported.variables().end()},
                   .session_id = session_.id(),
                   .agent_id = session_.identity_.agent_id,
                   .mounts = MountPrefixes(dispatcher_->admission().mounts()),
                   .profile = session_.access_.clearance.profile,
                   .dynamic = analysis.dynamic};
  ctx.command = ctx.commands.front().command;
  ctx.builtin = ctx.commands.front().builtin;

  return {std::move(ctx), std::move(analysis.facts), std::move(analysis.charge)};
}

Descriptors SessionCore::Line::Streams() const {
  // A command such as rg tells by the type of stdin whether it was given any input.
  StreamPtr in = options_.input_fd >= 0   ? MakeFdSource(options_.input_fd)
                 : options_.input.empty() ? OpenNullDevice()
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
