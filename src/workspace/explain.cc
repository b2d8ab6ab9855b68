#include "workspace/explain.h"

#include <algorithm>

#include "base/text.h"
#include "policy/catalog.h"
#include "workspace/candidates.h"

namespace shunt::workspace {
namespace {

using Outcome = Explanation::Outcome;
using Why = policy::Seat::Why;

Outcome OutcomeOf(const Refusal& refusal, Purpose purpose) {
  if (purpose != Purpose::kExplain && !refusal.ask_id.empty()) return Outcome::kAsk;
  switch (refusal.kind) {
    case Refusal::Kind::kDeny: return Outcome::kDeny;
    case Refusal::Kind::kPending: return Outcome::kAsk;
    case Refusal::Kind::kFailed: break;
  }
  return Outcome::kError;
}

class Explainer {
 public:
  Explainer(const WorkspaceCore& core, policy::Admission& admission, const AnalyzedLine& line,
            const Decision& decision, Purpose purpose)
      : core_(core), admission_(admission), line_(line), decision_(decision), purpose_(purpose) {}

  Explanation::Placement Explain(std::size_t index) const {
    const RouteCommand& command = line_.ctx.commands[index];
    Explanation::Placement placement{command.command};
    const policy::RuntimeEntry* entry = Place(index, placement);
    if (const std::optional<Refusal> refusal = Foresee(index, entry, placement.runtime)) {
      placement.outcome = OutcomeOf(*refusal, purpose_);
      placement.why = refusal->reason;
      placement.policy = refusal->policy;
    } else if (decision_.routing.refusal) {
      placement.why = "the line is refused";
    }
    if (decision_.routing.refusal) placement.runtime.clear();
    return placement;
  }

 private:
  const policy::RuntimeEntry* Place(std::size_t index, Explanation::Placement& placement) const {
    const std::string& name = line_.ctx.commands[index].command;
    const policy::CommandFacts& facts = line_.facts[index];
    const policy::Placement& seats = decision_.routing.placement;
    const auto settle = [&](const policy::RuntimeEntry* entry, std::string why) {
      placement.runtime = entry != nullptr ? entry->name : policy::kWorkspace;
      placement.why = std::move(why);
      return entry;
    };
    if (decision_.taker != nullptr) return settle(decision_.taker, "it takes the whole line");
    if (name.empty()) return settle(nullptr, "an assignment or redirection");
    if (facts.is_function_or_alias) return settle(nullptr, "a function or alias");
    if (shell::IsBuiltin(name) && !seats.IsCapturedByName(name))
      return settle(nullptr, "a builtin of the shell");
    if (name.contains('/') &&
        admission_.ScriptFiles(facts.cwd).Access(name, Permission::kExecute)) {
      return settle(nullptr, "a script, whose #! line picks the runtime");
    }
    const policy::Seat seat = seats.Place(name, policy::FindProgram(name) != nullptr);
    if (seats.DependsOnFit(seat, name)) {
      auto [entry, why] = PlaceByFit(index, seat);
      return settle(entry, std::move(why));
    }
    switch (seat.why) {
      case Why::kRouted: return settle(seat.entry, "routed by " + RouterName());
      case Why::kFirstWilling:
        return settle(seat.entry, "the first willing runtime that captures it");
      case Why::kExternal:
        return settle(seat.entry, "the first willing runtime that captures @external");
      case Why::kInProcess: return settle(seat.entry, "served in-process");
      case Why::kNoneWilling: placement.why = NoRuntimeRefusal().reason; break;
      case Why::kUnknown:
        placement.why = facts.words_known ? "no runtime captures it: a script in PATH, or not found"
                                          : "not known until the line runs";
    }
    return nullptr;
  }

  // A record or a replay comes after the line, when its program may have changed or gone.
  std::pair<const policy::RuntimeEntry*, std::string> PlaceByFit(std::size_t index,
                                                                 const policy::Seat& first) const {
    const std::string undecided = "if the program fits there, which is judged when it starts";
    if (purpose_ != Purpose::kExplain || !line_.facts[index].words_known ||
        decision_.routing.refusal)
      return {first.entry, undecided};
    ForeseenCommand command(line_, index, admission_);
    std::vector<std::string> reasons;
    const policy::Seat seat = decision_.routing.placement.PlaceByFit(
        first, line_.ctx.commands[index].command, command, reasons);
    if (!reasons.empty()) return {seat.entry, Join(reasons, "; ")};
    return {seat.entry, command.is_unknown() ? undecided : "the program fits there"};
  }

  std::string RouterName() const {
    return std::ranges::find(decision_.routing.answers, "route", &Explanation::Answer::kind)
        ->policy;
  }

  std::optional<Refusal> Foresee(std::size_t index, const policy::RuntimeEntry* entry,
                                 const std::string& runtime) const {
    const RouteCommand& command = line_.ctx.commands[index];
    const policy::CommandFacts& facts = line_.facts[index];
    policy::Judgment judgment;
    if (!command.words.empty()) judgment = Judge(command, facts, entry, runtime);
    admission_.JudgePaths(command, judgment);
    if (judgment.refusal || judgment.asks.empty()) return judgment.refusal;
    const auto texts =
        purpose_ == Purpose::kExplain ? ForeseeTexts(admission_, line_, index) : std::nullopt;
    if (!texts) return judgment.asks.front();
    return admission_.Settle(judgment.asks, {command.command, command.words, facts.cwd, *texts},
                             policy::AskLedger::Use::kLook);
  }

  policy::Judgment Judge(const RouteCommand& command, const policy::CommandFacts& facts,
                         const policy::RuntimeEntry* entry, const std::string& runtime) const {
    const std::string& name = command.command;
    const bool is_open = !decision_.routing.refusal;
    const bool is_program = !facts.is_function_or_alias && !shell::IsBuiltin(name);
    policy::Judgment judgment = admission_.Judge(
        {.words = command.words,
         .cwd = facts.cwd,
         .runtime = runtime,
         .needs_listing =
             is_program && !name.contains('/') && (facts.words_known || command.builtin),
         .hears_hooks = is_open && facts.words_known && purpose_ != Purpose::kRecord});
    if (purpose_ == Purpose::kRecord && facts.words_known)
      admission_.RecallHooks(command.words, judgment);
    if (!is_open) return judgment;
    if (entry != nullptr && entry->needs_exec_mode() && core_.mode != Mode::kExec)
      judgment.Add(ModeRefusal(core_.mode));
    if (runtime.empty() &&
        decision_.routing.placement.Place(name, policy::FindProgram(name) != nullptr).why ==
            Why::kNoneWilling) {
      judgment.Add(NoRuntimeRefusal());
    }
    return judgment;
  }

  const WorkspaceCore& core_;
  policy::Admission& admission_;
  const AnalyzedLine& line_;
  const Decision& decision_;
  const Purpose purpose_;
};

}  // namespace

Explanation ExplainDecision(const WorkspaceCore& core, policy::Admission& admission,
                            const AnalyzedLine& line, const Decision& decision, Purpose purpose) {
  const policy::Routing& routing = decision.routing;
  Explanation explanation{.ctx = line.ctx, .answers = routing.answers};
  // The first deny or error decides, else the first ask.
  const auto weigh = [&](Outcome outcome, const std::string& reason) {
    const Outcome so_far = explanation.outcome;
    if (outcome == Outcome::kAllow || outcome == so_far || so_far == Outcome::kDeny ||
        so_far == Outcome::kError)
      return;
    explanation.outcome = outcome;
    explanation.reason = reason;
  };
  if (routing.refusal) weigh(OutcomeOf(*routing.refusal, purpose), routing.refusal->reason);
  if (purpose != Purpose::kExplain && !routing.asks.empty())
    weigh(Outcome::kAsk, routing.asks.front().reason);
  const Explainer explainer(core, admission, line, decision, purpose);
  for (std::size_t i = 0; i < line.facts.size(); ++i) {
    CheckBudget();
    const auto& command = explanation.commands.emplace_back(explainer.Explain(i));
    weigh(command.outcome, command.why);
  }
  return explanation;
}

}  // namespace shunt::workspace
