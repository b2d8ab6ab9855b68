#include "workspace/check.h"

#include <algorithm>

#include "base/text.h"
#include "shell/session_shell.h"
#include "syntax/parser.h"
#include "workspace/decision.h"
#include "workspace/own_task.h"

namespace shunt::workspace {
namespace {

using Level = Finding::Level;

// It has the commands that policies most often look at.
constexpr std::string_view kSampleLine =
    "cat -n /tmp/a | python3 /tmp/b.py > /tmp/c; git push -f; rm -rf /tmp/d";
constexpr std::string_view kWorks = "parses, and answers a sample line";

// What a policy is tried with. It is made in a task.
class Sample {
 public:
  Sample(WorkspaceCore& core, const Access& access)
      : mode_(core.mode),
        env_({core.env.begin(), core.env.end()}),
        admission_({access.clearance, identity_, core.asks,
                    core.keeper.mounts()->Table(access.mount_modes)}) {
    const std::vector<Environment::Variable> none;
    const RouteContext start{.line = std::string(kSampleLine),
                             .cwd = "/",
                             .env = core.env,
                             .session_id = identity_.session_id,
                             .mounts = MountPrefixes(admission_.mounts()),
                             .profile = access.clearance.profile};
    line = AnalyzeLine(syntax::Parse(kSampleLine).value(), shell::SessionShell(env_.variables()),
                       start, &none)
               .ctx;
  }

  Files files() { return admission_.ScriptFiles("/"); }

  policy::Answer<void> Try(const policy::Hook<CommandContext>& hook) {
    for (const RouteCommand& one : line.commands) {
      SHUNT_TRY(
          Hear(hook, {one.command, one.words, one.paths, one.reads, one.writes, "workspace", "/"}));
    }
    return {};
  }
  policy::Answer<void> Try(const policy::Hook<OpContext>& hook) {
    SHUNT_TRY(Hear(hook, {"read", "/tmp/a", false, "cat"}));
    return Hear(hook, {"write", "/tmp/c", true});
  }
  policy::Answer<void> Try(const policy::Hook<SessionContext>& hook) {
    SHUNT_TRY(Hear(hook, {"NAME", "value"}));
    return Hear(hook, {"NAME"});
  }

  RouteContext line;

 private:
  template <typename Context>
  policy::Answer<void> Hear(const policy::Hook<Context>& hook, Context ctx) {
    ctx.session_id = line.session_id;
    ctx.profile = line.profile;
    policy::Judgment judgment;
    policy::HearHooks({hook}, ctx, {kSampleLine, "/", env_, admission_.mounts(), mode_}, files(),
                      judgment);
    if (!judgment.refusal || judgment.refusal->kind != Refusal::Kind::kFailed) return {};
    return std::unexpected(judgment.refusal->reason);
  }

  const policy::Identity identity_{"sample"};
  const Mode mode_;
  const Environment env_;
  policy::Admission admission_;
};

class Checker {
 public:
  explicit Checker(WorkspaceCore& core)
      : core_(core), access_(core.FindAccess("").value_or(&core.profiles().at(""))) {}

  std::vector<Finding> Check() && {
    for (const policy::RuntimeEntry& entry : core_.router.entries()) CheckEntry(entry);
    for (const policy::LinePolicy& policy : core_.router.policies()) CheckPolicy(policy);
    for (const auto& [name, access] : core_.profiles()) {
      access_ = &access;
      for (const policy::LinePolicy& policy : access.clearance.pre_execute) CheckPolicy(policy);
      CheckHooks(access.clearance.pre_command);
      CheckHooks(access.clearance.pre_ops);
      CheckHooks(access.clearance.pre_session);
    }
    return std::move(findings_);
  }

 private:
  template <typename Attempt>
  void Try(std::string subject, Attempt attempt) {
    const OwnTask task(std::make_shared<Quota>(core_.limits), policy::kScriptTimeLimit);
    policy::Answer<std::string> found;
    try {
      found = attempt();
    } catch (const runtime::Unreachable& failure) {
      found = std::unexpected(failure.cause);
    } catch (const Stop&) {
      found = std::unexpected(task.budget()->ending().message);
    } catch (const std::exception& error) {
      found = std::unexpected(error.what());
    }
    findings_.push_back({found ? Level::kOk : Level::kError, std::move(subject),
                         std::string(TrimSpace(found ? *found : found.error()))});
  }

  void CheckEntry(const policy::RuntimeEntry& entry) {
    const std::string subject = "runtime " + entry.name;
    if (const auto* script = std::get_if<ScriptSource>(&entry.script)) {
      CheckScript(*script, [&](Sample& sample) -> policy::Answer<void> {
        runtime::Evaluator& evaluator = *SHUNT_TRY(core_.router.EvaluatorFor(*script));
        SHUNT_TRY(policy::ReadWillingness(SHUNT_TRY(policy::EvaluateScript(
            evaluator, *script, policy::ScriptContext(sample.line), sample.files()))));
        return {};
      });
    }
    if (entry.runtime == nullptr) return;
    // A workspace that runs no program works where the default sandbox would not.
    if (!core_.config.runtimes && core_.mode != Mode::kExec && entry.when_fits) return;
    Try(subject, [&] { return entry.runtime->Probe(); });
    if (!entry.runtime->has_own_files()) return;
    if (core_.mode != Mode::kExec) {
      findings_.push_back({Level::kWarning, subject, "runs no command without `mode: exec`"});
    }
    for (const auto& [name, access] : core_.profiles()) {
      const policy::Rules& rules = access.clearance.rules;
      if (!rules.judges_paths() && !rules.hides_paths()) continue;
      findings_.push_back(
          {Level::kWarning, subject,
           fmt::format("has files of its own, which the path rules of profile {} cannot govern",
                       name)});
    }
  }

  // The host's own functions are not called with a line that nobody ran.
  void CheckPolicy(const policy::LinePolicy& policy) {
    const auto run = [&](Sample& sample) {
      return core_.router.Try(policy, sample.line, sample.files());
    };
    if (const auto* script = std::get_if<ScriptSource>(&policy.source)) CheckScript(*script, run);
    if (const auto* program = std::get_if<policy::Program>(&policy.source))
      CheckProgram(*program, run);
  }

  template <typename Hook>
  void CheckHooks(const std::vector<Hook>& hooks) {
    for (const Hook& hook : hooks) {
      if (const auto* program = std::get_if<policy::Program>(&hook.source))
        CheckProgram(*program, [&](Sample& sample) { return sample.Try(hook); });
    }
  }

  using Run = std::function<policy::Answer<void>(Sample&)>;

  void CheckScript(const ScriptSource& script, const Run& run) {
    Try(script.name, [&]() -> policy::Answer<std::string> {
      SHUNT_TRY(SHUNT_TRY(core_.router.EvaluatorFor(script))->CheckSyntax(script));
      return RunSample(run);
    });
  }

  void CheckProgram(const policy::Program& program, const Run& run) {
    Try(program.script.name, [&]() -> policy::Answer<std::string> {
      if (runtime::Evaluator* evaluator = program.runtime->evaluator())
        SHUNT_TRY(evaluator->CheckSyntax(program.script));
      return RunSample(run);
    });
  }

  policy::Answer<std::string> RunSample(const Run& run) {
    Sample sample(core_, *access_);
    const policy::Answer<void> answered = run(sample);
    if (!answered)
      return std::unexpected(fmt::format("fails on `{}`: {}", kSampleLine, answered.error()));
    return std::string(kWorks);
  }

  WorkspaceCore& core_;
  const Access* access_;  // Of the profile whose policies are being tried.
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> CheckWorkspace(WorkspaceCore& core) { return Checker(core).Check(); }

}  // namespace shunt::workspace
