#include "workspace/decision.h"

#include "policy/catalog.h"
#include "workspace/turns.h"

namespace shunt::workspace {
namespace {

using Use = policy::AskLedger::Use;

void RefuseCommand(Decision& decision, const RouteCommand& command, const Refusal& refusal) {
  decision.routing.refusal = refusal;
  decision.refused_command = command.command;
}

// Judges the words as typed, so that a line which will be refused does not half-run.
void ApplyRules(policy::Admission& admission, const AnalyzedLine& line, Use use,
                Decision& decision) {
  const policy::Rules& rules = admission.clearance().rules;
  std::vector<std::pair<std::size_t, const Refusal*>> asks;
  for (std::size_t i = 0; i < line.facts.size(); ++i) {
    CheckBudget();
    const RouteCommand& command = line.ctx.commands[i];
    if (command.words.empty() || line.facts[i].is_function_or_alias) continue;
    policy::CommandWords words(command.words);
    const Refusal* rule = rules.JudgeCommand(words);
    if (rule == nullptr) continue;
    if (rule->kind == Refusal::Kind::kDeny) return RefuseCommand(decision, command, *rule);
    // An approval is bound to the expanded words, so other asks wait until those are known.
    const bool can_run = shell::IsBuiltin(command.words.front()) ||
                         rules.CheckListing(words) == policy::Rules::Listing::kAllowed;
    if (line.facts[i].words_known && can_run) asks.emplace_back(i, rule);
  }
  for (const auto& [i, rule] : asks) {
    const RouteCommand& command = line.ctx.commands[i];
    if (const auto refusal = admission.Settle({rule, 1}, command.words, line.facts[i].cwd,
                                              std::min(use, Use::kCheck))) {
      return RefuseCommand(decision, command, *refusal);
    }
  }
}

}  // namespace

Ending Decision::Refuse() const {
  const Refusal& refusal = *routing.refusal;
  if (refusal.kind == Refusal::Kind::kFailed) {
    return {kShuntFailedStatus, fmt::format("shunt: routing error: {}\n", refusal.reason)};
  }
  return {policy::kRefusedStatus, policy::DescribeRefusal(refused_command, refusal)};
}

Decision Decide(const WorkspaceCore& core, policy::Admission& admission, const AnalyzedLine& line,
                const std::optional<std::string>& chosen, Use use) {
  const RouteContext& ctx = line.ctx;
  const policy::Clearance& clearance = admission.clearance();
  Decision decision{core.router.Unasked(std::nullopt), ctx.command};
  if (clearance.rules.judges_commands()) ApplyRules(admission, line, use, decision);
  policy::Routing& routing = decision.routing;
  if (routing.refusal) return decision;

  routing = core.router.Decide(ctx, chosen, clearance.pre_execute, admission.ScriptFiles(ctx.cwd));
  if (routing.refusal) return decision;
  decision.taker = routing.placement.LineTaker(ctx.commands);
  if (decision.taker != nullptr && core.mode != Mode::kExec) {
    routing.refusal = ModeRefusal(core.mode);
  } else if (decision.taker != nullptr && admission.is_dry_run() &&
             !decision.taker->runtime->is_confined()) {
    routing.refusal = DryRunRefusal(*decision.taker);
  } else if (decision.taker != nullptr && ctx.dynamic &&
             (clearance.judges_commands() || clearance.judges_files() ||
              !clearance.pre_session.empty())) {
    routing.refusal = {Refusal::Kind::kDeny,
                       fmt::format("{} would take the whole line, and some of its words cannot be "
                                   "judged before it runs; write them out",
                                   decision.taker->name),
                       "admission"};
  } else {
    routing.refusal = admission.Settle(routing.asks, {&ctx.line, 1}, ctx.cwd, use);
  }
  return decision;
}

bool NeedsAnalysis(const WorkspaceCore& core, const policy::Clearance& clearance) {
  return core.audit || core.router.needs_context() || clearance.rules.judges_commands() ||
         !clearance.pre_execute.empty();
}

Refusal ModeRefusal(Mode mode) {
  return {Refusal::Kind::kDeny,
          fmt::format("the workspace is in {} mode, and only exec mode runs programs; set `mode: "
                      "exec` in its file",
                      mode == Mode::kRead ? "read" : "write"),
          "mode"};
}

Refusal DryRunRefusal(const policy::RuntimeEntry& entry) {
  return {Refusal::Kind::kDeny,
          fmt::format("a dry run cannot take back what is done on {}", entry.name), "dry run"};
}

Refusal NoRuntimeRefusal() {
  return {Refusal::Kind::kDeny, "no runtime accepted this line", "runtimes"};
}

}  // namespace shunt::workspace
