#include "workspace/check.h"

#include <algorithm>

#include "base/text.h"
#include "workspace/own_task.h"

namespace shunt::workspace {
namespace {

using Level = Finding::Level;

class Checker {
 public:
  explicit Checker(const WorkspaceCore& core) : core_(core) {}

  std::vector<Finding> Check() && {
    for (const policy::RuntimeEntry& entry : core_.router.entries()) CheckEntry(entry);
    for (const policy::LinePolicy& policy : core_.router.policies()) CheckPolicy(policy);
    for (const auto& [name, access] : core_.profiles()) {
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
    if (const auto* script = std::get_if<ScriptSource>(&entry.script)) CheckScript(*script);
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

  void CheckPolicy(const policy::LinePolicy& policy) {
    if (const auto* script = std::get_if<ScriptSource>(&policy.source)) CheckScript(*script);
    if (const auto* program = std::get_if<policy::Program>(&policy.source)) CheckProgram(*program);
  }

  template <typename Hook>
  void CheckHooks(const std::vector<Hook>& hooks) {
    for (const Hook& hook : hooks) {
      if (const auto* program = std::get_if<policy::Program>(&hook.source)) CheckProgram(*program);
    }
  }

  void CheckScript(const ScriptSource& script) {
    Try(script.name, [&]() -> policy::Answer<std::string> {
      SHUNT_TRY(SHUNT_TRY(core_.router.EvaluatorFor(script))->CheckSyntax(script));
      return "parses";
    });
  }

  void CheckProgram(const policy::Program& program) {
    Try(program.script.name, [&]() -> policy::Answer<std::string> {
      runtime::Evaluator* evaluator = program.runtime->evaluator();
      if (evaluator == nullptr)
        return "can be read; its runtime cannot parse it without running it";
      SHUNT_TRY(evaluator->CheckSyntax(program.script));
      return "parses";
    });
  }

  const WorkspaceCore& core_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> CheckWorkspace(const WorkspaceCore& core) { return Checker(core).Check(); }

}  // namespace shunt::workspace
