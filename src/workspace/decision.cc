#include "workspace/decision.h"

#include "base/path.h"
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
    policy::CommandWords words(command.words, line.facts[i].cwd);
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
    const auto texts = use != Use::kAssume ? ForeseeTexts(admission, line, i) : std::nullopt;
    if (!texts) continue;
    if (const auto refusal =
            admission.Settle({rule, 1}, {command.command, command.words, line.facts[i].cwd, *texts},
                             std::min(use, Use::kCheck))) {
      return RefuseCommand(decision, command, *refusal);
    }
  }
}

// For an approval of the whole line, whose text holds its here-documents.
policy::CommandTexts ScriptsOfLine(policy::Admission& admission, const AnalyzedLine& line) {
  policy::CommandTexts all;
  for (std::size_t i = 0; i < line.facts.size(); ++i) {
    std::vector<std::string> operands = policy::ScriptOperands(line.ctx.commands[i].words);
    if (line.facts[i].input_file && !line.ctx.commands[i].words.empty() &&
        policy::ProgramDescriptor(line.ctx.commands[i].words))
      operands.push_back(*line.facts[i].input_file);
    for (policy::CommandText& text : admission.FindScripts(operands, line.facts[i].cwd)) {
      if (std::ranges::count(all, text) == 0) all.push_back(std::move(text));
    }
  }
  return all;
}

}  // namespace

AnalyzedLine AnalyzeLine(const syntax::Program& program, const shell::SessionShell& shell,
                         RouteContext ctx, const std::vector<Environment::Variable>* env) {
  policy::Analysis analysis = policy::Analyze(program, shell, ctx.cwd, env);
  ctx.commands = std::move(analysis.commands);
  ctx.command = ctx.commands.front().command;
  ctx.builtin = ctx.commands.front().builtin;
  ctx.dynamic = analysis.dynamic;
  return {std::move(ctx), std::move(analysis.facts), std::move(analysis.charge)};
}

bool IsWrittenBefore(const AnalyzedLine& line, std::size_t index, const std::string& path) {
  const auto covers = [&](const std::string& written) { return IsWithin(path, written); };
  return std::ranges::any_of(std::span(line.ctx.commands).first(index), [&](const auto& earlier) {
    return std::ranges::any_of(earlier.writes, covers);
  });
}

std::optional<policy::CommandTexts> ForeseeTexts(policy::Admission& admission,
                                                 const AnalyzedLine& line, std::size_t index) {
  const std::vector<std::string>& words = line.ctx.commands[index].words;
  const policy::CommandFacts& facts = line.facts[index];
  if (words.empty()) return policy::CommandTexts();
  const std::optional<int> fd = policy::ProgramDescriptor(words);
  if (facts.has_unknown_text || (fd && (*fd != 0 || !facts.input))) return std::nullopt;
  const std::vector<std::string> operands = policy::ScriptOperands(words);
  const auto is_written = [&](const std::string& operand) {
    return IsWrittenBefore(line, index, NormalizePath(facts.cwd, operand));
  };
  if (std::ranges::any_of(operands, is_written)) return std::nullopt;
  policy::CommandTexts texts = admission.FindScripts(operands, facts.cwd);
  if (facts.input && (fd || !facts.input->empty()))
    texts.push_back({std::string(policy::kInputPath), *facts.input});
  return texts;
}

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
  } else if (!routing.asks.empty()) {
    const policy::CommandTexts scripts = ScriptsOfLine(admission, line);
    routing.refusal =
        admission.Settle(routing.asks, {ctx.command, {&ctx.line, 1}, ctx.cwd, scripts}, use);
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
