#include "policy/explain.h"

#include <algorithm>

namespace shunt::policy {
namespace {

using Outcome = Explanation::Outcome;

Outcome OutcomeOf(const Refusal& refusal, Purpose purpose) {
  if (purpose != Purpose::kExplain && !refusal.ask_id.empty()) return Outcome::kAsk;
  switch (refusal.kind) {
    case Refusal::Kind::kDeny: return Outcome::kDeny;
    case Refusal::Kind::kPending: return Outcome::kAsk;
    case Refusal::Kind::kFailed: break;
  }
  return Outcome::kError;
}

// The first deny or error decides, else the first ask.
bool Outweighs(Outcome outcome, Outcome so_far) {
  return outcome != Outcome::kAllow && outcome != so_far &&
         (so_far == Outcome::kAllow || so_far == Outcome::kAsk);
}

void Weigh(Explanation& explanation, const Refusal& refusal, Purpose purpose) {
  if (!Outweighs(OutcomeOf(refusal, purpose), explanation.outcome)) return;
  explanation.outcome = OutcomeOf(refusal, purpose);
  explanation.reason = refusal.reason;
}

void NoteRefusal(Explanation& explanation, std::size_t index, const Refusal& refusal,
                 Purpose purpose) {
  Explanation::Placement& command = explanation.commands[index];
  if (!Outweighs(OutcomeOf(refusal, purpose), command.outcome)) return;
  command.outcome = OutcomeOf(refusal, purpose);
  command.why = refusal.reason;
  command.policy = refusal.policy;
  Weigh(explanation, refusal, purpose);
}

// What the command is, if the shell itself will take it. Otherwise null.
const char* DescribeInShell(Decider& decider, const std::string& name, const CommandFacts& facts) {
  if (name.empty()) return "an assignment or redirection";
  if (facts.is_function_or_alias) return "a function or alias";
  if (shell::IsBuiltin(name) && !decider.IsCaptured(name)) return "a builtin of the shell";
  if (name.contains('/') &&
      decider.admission().ScriptFiles(facts.cwd).Access(name, Permission::kExecute))
    return "a script, whose #! line picks the runtime";
  return nullptr;
}

std::string DescribePlace(const CommandDecision& decision, const Routing& routing,
                          const CommandFacts& facts) {
  if (decision.lacking_option)
    return fmt::format("the in-process tool lacks {}", *decision.lacking_option);
  if (!decision.fit.empty()) return decision.fit;
  switch (decision.destination.why) {
    case Destination::Why::kRouted:
      return "routed by " +
             std::ranges::find(routing.answers, "route", &Explanation::Answer::kind)->policy;
    case Destination::Why::kFirstWilling: return "the first willing runtime that captures it";
    case Destination::Why::kExternal: return "the first willing runtime that captures @external";
    case Destination::Why::kInProcess: return "served in-process";
    case Destination::Why::kGiven: return "it takes the whole line";
    default:
      return facts.words_known ? "no runtime captures it: a script in PATH, or not found"
                               : "not known until the line runs";
  }
}

}  // namespace

Explanation Explain(Decider& decider, const AnalyzedLine& line, const LineDecision& decision,
                    Purpose purpose) {
  const Routing& routing = decision.routing;
  Explanation explanation{.ctx = line.ctx, .answers = routing.answers};
  if (routing.refusal) Weigh(explanation, *routing.refusal, purpose);
  if (purpose != Purpose::kExplain && !routing.asks.empty())
    Weigh(explanation, routing.asks.front(), purpose);

  for (std::size_t i = 0; i < line.facts.size(); ++i) {
    CheckBudget();
    const RouteCommand& command = line.ctx.commands[i];
    const CommandFacts& facts = line.facts[i];
    const std::string& name = command.command;
    const RuntimeEntry* const whole = routing.refusal ? nullptr : decision.line_runtime;
    const char* const why = routing.refusal    ? "the line is refused"
                            : whole != nullptr ? nullptr
                                               : DescribeInShell(decider, name, facts);
    const CommandDecision one = decider.DecideCommand(
        {.kind = why != nullptr     ? CommandRequest::Kind::kInShell
                 : whole != nullptr ? CommandRequest::Kind::kPartOfLine
                                    : CommandRequest::Kind::kProgram,
         .words = command.words,
         .cwd = facts.cwd,
         .name = name,
         .runtime = whole,
         .needs_listing = !facts.is_function_or_alias && !shell::IsBuiltin(name) &&
                          !name.contains('/') && (facts.words_known || command.builtin),
         .hears_hooks = !routing.refusal && facts.words_known && facts.was_reached,
         .line = &line,
         .index = i},
        purpose);
    explanation.commands.push_back({name, std::string(routing.refusal ? "" : one.runtime_name()),
                                    why != nullptr ? why : DescribePlace(one, routing, facts)});
    if (one.refusal) NoteRefusal(explanation, i, *one.refusal, purpose);
  }
  return explanation;
}

void AddObjections(const Decider& decider, const AnalyzedLine& line, Explanation& explanation) {
  for (std::size_t i = 0; i < line.facts.size(); ++i) {
    const std::optional<Refusal> objection = decider.FindObjection(line.ctx.commands[i].words);
    if (objection && line.facts[i].words_known)
      NoteRefusal(explanation, i, *objection, Purpose::kRecord);
  }
}

}  // namespace shunt::policy
