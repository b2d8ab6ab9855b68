#include "workspace/check.h"

#include <algorithm>

#include "base/tasks/own_task.h"
#include "base/text/text.h"
#include "policy/analysis/analyzed_line.h"
#include "shell/session_shell.h"
#include "syntax/parser.h"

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
  Sample(WorkspaceCore& core, const policy::CompiledProfile& profile)
      : mode_(core.mode),
        env_({core.env.begin(), core.env.end()}),
        admission_(
            {profile, identity_, core.asks, core.state.mounts()->Table(profile.mount_modes)}) {
    const std::vector<Environment::Variable> none;
    const RouteContext start{.line = std::string(kSampleLine),
                             .cwd = "/",
                             .env = core.env,
                             .session_id = identity_.session_id,
                             .mounts = MountPrefixes(admission_.mounts()),
                             .profile = profile.name};
    line = policy::AnalyzeLine(syntax::Parse(kSampleLine).value(),
                               shell::SessionShell(env_.variables()), start, &none)
               .ctx;
  }

  Files files() { return admission_.ScriptFiles("/"); }

  Expected<void> Try(const policy::Hook<CommandContext>& hook) {
    for (const RouteCommand& one : line.commands) {
      SHUNT_TRY(
          Hear(hook, {one.command, one.words, one.paths, one.reads, one.writes, "workspace", "/"}));
    }
    return {};
  }
  Expected<void> Try(const policy::Hook<OpContext>& hook) {
    SHUNT_TRY(Hear(hook, {"read", "/tmp/a", false, "cat"}));
    return Hear(hook, {"write", "/tmp/c", true});
  }
  Expected<void> Try(const policy::Hook<SessionContext>& hook) {
    SHUNT_TRY(Hear(hook, {"NAME", "value"}));
    return Hear(hook, {"NAME"});
  }
  Expected<void> Try(const policy::Hook<NetworkContext>& hook) {
    return Hear(hook, {"example.com", 443, "curl"});
  }

  RouteContext line;

 private:
  template <typename Context>
  Expected<void> Hear(const policy::Hook<Context>& hook, Context ctx) {
    ctx.session_id = line.session_id;
    ctx.profile = line.profile;
    policy::Judgment judgment;
    policy::HearHooks({hook}, ctx, {kSampleLine, "/", env_, admission_.mounts(), mode_}, files(),
                      judgment);
    if (!judgment.refusal || judgment.refusal->kind != Refusal::Kind::kFailed) return {};
    return Fail("{}", judgment.refusal->reason);
  }

  const policy::Identity identity_{"sample"};
  const Mode mode_;
  const Environment env_;
  policy::Admission admission_;
};

class Checker {
 public:
  explicit Checker(WorkspaceCore& core)
      : core_(core), profile_(core.FindProfile("").value_or(&core.profiles().at(""))) {}

  std::vector<Finding> Check() && {
    for (const policy::RuntimeEntry& entry : core_.router.entries()) CheckEntry(entry);
    for (const policy::LinePolicy& policy : core_.router.policies()) CheckPolicy(policy);
    CheckNetwork();
    for (const auto& [name, profile] : core_.profiles()) {
      profile_ = &profile;
      for (const policy::LinePolicy& policy : profile.pre_execute) CheckPolicy(policy);
      CheckHooks(profile.pre_command);
      CheckHooks(profile.pre_ops);
      CheckHooks(profile.pre_session);
      CheckHooks(profile.pre_network);
      if (profile.own_network) CheckAsks("profile " + name, *profile.own_network);
    }
    return std::move(findings_);
  }

 private:
  template <typename Attempt>
  void Try(std::string subject, Attempt attempt) {
    const OwnTask task(std::make_shared<Quota>(core_.limits), policy::kScriptTimeLimit);
    Expected<std::string> found;
    try {
      found = attempt();
    } catch (const runtime::Unreachable& failure) {
      found = Fail("{}", failure.cause);
    } catch (const Stop&) {
      found = Fail("{}", task.budget()->ending().message);
    } catch (const std::exception& error) {
      found = Fail("{}", error.what());
    }
    findings_.push_back({found ? Level::kOk : Level::kError, std::move(subject),
                         std::string(TrimSpace(found ? *found : found.error().message))});
  }

  void CheckEntry(const policy::RuntimeEntry& entry) {
    const std::string subject = "runtime " + entry.name;
    if (const auto* script = std::get_if<ScriptSource>(&entry.script)) {
      CheckScript(*script, [&](Sample& sample) -> Expected<void> {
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
    for (const auto& [name, profile] : core_.profiles()) {
      const policy::Rules& rules = profile.rules;
      if (!rules.judges_paths() && !rules.hides_paths()) continue;
      findings_.push_back(
          {Level::kWarning, subject,
           fmt::format("has files of its own, which the path rules of profile {} cannot govern",
                       name)});
    }
  }

  void CheckAsks(const std::string& subject, const policy::HostRules& rules) {
    for (const std::string& rule : rules.ListIdleAsks())
      findings_.push_back(
          {Level::kWarning, subject,
           fmt::format("`allow` beats the ask about {}; give the allowing rule `methods`", rule)});
  }

  void CheckNetwork() {
    const policy::HostRules& rules = profile_->network;
    CheckAsks("network", rules);
    for (const auto& [name, secret] : core_.config.secrets) {
      const auto warn = [&](std::string text) {
        findings_.push_back({Level::kWarning, "secret " + name, std::move(text)});
      };
      if (secret.value.starts_with('$'))
        warn("its value starts with '$'; a variable of the host is written ${NAME}");
      for (const std::string& pattern : secret.hosts) {
        const Expected<net::Host> host = net::Host::Parse(net::SplitPort(pattern).first);
        if (host && rules.JudgeName(*host))
          warn(fmt::format("`network` does not allow {}", pattern));
      }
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

  using Run = std::function<Expected<void>(Sample&)>;

  void CheckScript(const ScriptSource& script, const Run& run) {
    Try(script.name, [&]() -> Expected<std::string> {
      SHUNT_TRY(SHUNT_TRY(core_.router.EvaluatorFor(script))->CheckSyntax(script));
      return RunSample(run);
    });
  }

  void CheckProgram(const policy::Program& program, const Run& run) {
    Try(program.script.name, [&]() -> Expected<std::string> {
      if (runtime::Evaluator* evaluator = program.runtime->evaluator())
        SHUNT_TRY(evaluator->CheckSyntax(program.script));
      return RunSample(run);
    });
  }

  Expected<std::string> RunSample(const Run& run) {
    Sample sample(core_, *profile_);
    const Expected<void> answered = run(sample);
    if (!answered) return Fail("fails on `{}`: {}", kSampleLine, answered.error().message);
    return std::string(kWorks);
  }

  WorkspaceCore& core_;
  const policy::CompiledProfile* profile_;  // The one whose policies are being tried.
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> CheckWorkspace(WorkspaceCore& core) { return Checker(core).Check(); }

}  // namespace shunt::workspace
