#include "policy/decision.h"

#include <algorithm>

#include "base/io/memory_stream.h"
#include "base/text/text.h"
#include "policy/catalog.h"
#include "policy/routing/candidates.h"

namespace shunt::policy {
namespace {

using Kind = CommandRequest::Kind;
using Use = AskLedger::Use;
using Why = Destination::Why;

constexpr std::size_t kMostKept = 1000;

std::size_t HashOf(std::span<const std::string> words) {
  return std::hash<std::string>{}(Join(words, "\n"));
}

Use UseFor(Purpose purpose) {
  if (purpose == Purpose::kRun) return Use::kSpend;
  return purpose == Purpose::kExplain ? Use::kLook : Use::kAssume;
}

}  // namespace

Ending LineDecision::Refuse() const {
  const Refusal& refusal = *routing.refusal;
  if (refusal.kind == Refusal::Kind::kFailed)
    return {kShuntFailedStatus, fmt::format("shunt: routing error: {}\n", refusal.reason)};
  return {kRefusedStatus, DescribeRefusal(refused_command, refusal)};
}

std::string CommandDecision::DescribeRefusal(std::string_view command) const {
  if (destination.why == Why::kNoneWilling)
    return fmt::format("{}: {}\n", command, refusal->reason);
  return policy::DescribeRefusal(command, *refusal);
}

std::string_view CommandDecision::runtime_name() const {
  if (destination.entry != nullptr) return destination.entry->name;
  return destination.why == Why::kShell ? kWorkspace : "";
}

Decider::Decider(const Router& router, Admission& admission, bool is_dry_run)
    : router_(router),
      admission_(admission),
      is_dry_run_(is_dry_run),
      placement_(router.entries()) {}

bool Decider::IsKnown(std::string_view name) const {
  return FindProgram(name) != nullptr || placement_.IsCapturedByName(name);
}

bool Decider::IsCaptured(std::string_view builtin) const {
  return placement_.IsCapturedByName(builtin) && shell::IsBuiltin(builtin) &&
         placement_.Place(builtin, true).why != Why::kInProcess;
}

std::optional<Refusal> Decider::RefuseRuntime(const RuntimeEntry& entry) const {
  if (const Mode mode = admission_.mode(); entry.needs_exec_mode() && mode != Mode::kExec) {
    return Refusal{Refusal::Kind::kDeny,
                   fmt::format("the workspace is in {} mode, and only exec mode runs programs; set "
                               "`mode: exec` in its file",
                               mode == Mode::kRead ? "read" : "write"),
                   "mode"};
  }
  if (!is_dry_run_ || entry.runtime == nullptr || entry.runtime->is_confined()) return std::nullopt;
  return Refusal{Refusal::Kind::kDeny,
                 fmt::format("a dry run cannot take back what is done on {}", entry.name),
                 "dry run"};
}

// ---- The line.

bool Decider::needs_line() const {
  const CompiledProfile& profile = admission_.profile();
  return router_.needs_context() || profile.rules.judges_commands() ||
         !profile.pre_execute.empty() || profile.asks_about_hosts();
}

LineDecision Decider::DecideLine(const AnalyzedLine& line, const std::optional<std::string>& chosen,
                                 Purpose purpose) {
  const RouteContext& ctx = line.ctx;
  const CompiledProfile& profile = admission_.profile();
  LineDecision decision{{placement_}, ctx.command};
  Routing& routing = decision.routing;
  const RuleAsks rule_asks = ApplyRules(line, decision);
  if (routing.refusal) return decision;

  routing = router_.Decide(ctx, chosen, profile.pre_execute, admission_.ScriptFiles(ctx.cwd));
  if (routing.refusal) return decision;
  placement_ = routing.placement;
  decision.line_runtime = placement_.WholeLineRuntime(ctx.commands);
  if (decision.line_runtime != nullptr)
    routing.refusal = RefuseWholeLine(*decision.line_runtime, ctx);
  // Asks come last, so that nobody approves a line that is then denied.
  if (!routing.refusal) SettleRuleAsks(line, rule_asks, purpose, decision);
  if (!routing.refusal && purpose == Purpose::kRun && profile.asks_about_hosts() &&
      decision.line_runtime == nullptr)
    SettleNetworkAsks(line, decision);
  if (routing.refusal || routing.asks.empty()) return decision;
  const CommandTexts scripts = ScriptsOfLine(admission_, line);
  routing.refusal = admission_.Settle(routing.asks, {ctx.command, {&ctx.line, 1}, ctx.cwd, scripts},
                                      UseFor(purpose));
  return decision;
}

// Judges the words as typed, so that a line which will be refused does not half-run.
Decider::RuleAsks Decider::ApplyRules(const AnalyzedLine& line, LineDecision& decision) const {
  const Rules& rules = admission_.profile().rules;
  if (!rules.judges_commands()) return {};
  RuleAsks asks;
  for (std::size_t i = 0; i < line.facts.size(); ++i) {
    CheckBudget();
    const RouteCommand& command = line.ctx.commands[i];
    if (command.words.empty() || line.facts[i].is_function_or_alias) continue;
    CommandWords words(command.words, line.facts[i].cwd);
    const Refusal* rule = rules.JudgeCommand(words);
    if (rule == nullptr) continue;
    if (rule->kind == Refusal::Kind::kDeny) {
      decision.routing.refusal = *rule;
      decision.refused_command = command.command;
      return {};
    }
    // An approval is bound to the expanded words, so other asks wait until those are known.
    const bool can_run = shell::IsBuiltin(command.words.front()) ||
                         rules.CheckListing(words) == Rules::Listing::kAllowed;
    if (line.facts[i].words_known && can_run) asks.emplace_back(i, rule);
  }
  return asks;
}

void Decider::SettleRuleAsks(const AnalyzedLine& line, const RuleAsks& asks, Purpose purpose,
                             LineDecision& decision) {
  // Approvals are spent only as each command starts.
  const Use use = std::min(UseFor(purpose), Use::kCheck);
  for (const auto& [i, rule] : asks) {
    const RouteCommand& command = line.ctx.commands[i];
    const auto texts = use != Use::kAssume ? ForeseeTexts(admission_, line, i) : std::nullopt;
    if (!texts) continue;
    const Admission::Subject subject{command.command, command.words, line.facts[i].cwd, *texts};
    decision.routing.refusal = admission_.Settle({rule, 1}, subject, use);
    if (!decision.routing.refusal) continue;
    decision.refused_command = command.command;
    return;
  }
}

std::optional<Refusal> Decider::RefuseWholeLine(const RuntimeEntry& entry,
                                                const RouteContext& ctx) const {
  const CompiledProfile& profile = admission_.profile();
  const bool is_judged =
      profile.judges_commands() || profile.judges_files() || !profile.pre_session.empty();
  if (std::optional<Refusal> refusal = RefuseRuntime(entry); refusal || !ctx.dynamic || !is_judged)
    return refusal;
  return Refusal{Refusal::Kind::kDeny,
                 fmt::format("{} would take the whole line, and some of its words cannot be judged "
                             "before it runs; write them out",
                             entry.name),
                 "admission"};
}

// ---- Its commands.

CommandDecision Decider::DecideCommand(const CommandRequest& request, Purpose purpose) {
  CommandDecision decision;
  Place(request, purpose, decision);
  // One that is only foreseen may yet be made by its line, and is judged as it would be then.
  if (decision.is_missing && purpose == Purpose::kRun) return decision;
  if (request.kind == Kind::kProgram && !decision.is_missing) {
    if (decision.destination.why == Why::kNoneWilling) {
      decision.refusal = {Refusal::Kind::kDeny, "no runtime accepted this line", "runtimes"};
      return decision;
    }
    PlaceByFit(request, purpose, decision);
    HandOverIfLacking(request, decision);
    decision.refusal = RefuseRuntime(*decision.destination.entry);
  }
  if (!decision.refusal) Admit(request, purpose, decision);
  if (decision.refusal || purpose == Purpose::kRun || request.kind != Kind::kProgram)
    return decision;
  const std::vector<Refusal> foreseen =
      ForeseeRequests(*request.line, request.index,
                      request.hears_hooks && purpose != Purpose::kRecord, UseFor(purpose));
  if (!foreseen.empty()) decision.refusal = foreseen.front();
  return decision;
}

void Decider::Place(const CommandRequest& request, Purpose purpose, CommandDecision& decision) {
  Destination& destination = decision.destination;
  const Rules& rules = admission_.profile().rules;
  decision.is_missing = request.needs_listing && request.kind != Kind::kChild &&
                        rules.judges_commands() && !rules.ListsName(ProgramName(request.name));
  if (request.kind != Kind::kProgram) {
    destination = {request.runtime, request.runtime != nullptr ? Why::kGiven : Why::kShell};
    return;
  }
  decision.program = FindProgram(request.name);
  destination = placement_.Place(request.name, decision.program != nullptr);
  if (decision.is_missing || destination.why == Why::kNoneWilling) return;
  if (!destination.leaves_workspace()) {
    decision.is_missing = decision.program == nullptr;
  } else if (purpose == Purpose::kRun && !IsKnown(request.name) &&
             !placement_.DependsOnFit(destination, request.name)) {
    const Process& process = *request.process;
    const auto found = destination.entry->runtime->Locate(
        request.name, process.env.SearchPath(),
        {admission_.files(), {process.cwd, process.umask, &process.fds}});
    decision.is_missing = found && found->empty();
  }
}

// Only to a sandbox on the session's files, since the same rules hold there.
void Decider::HandOverIfLacking(const CommandRequest& request, CommandDecision& decision) {
  if (decision.program == nullptr || decision.destination.leaves_workspace() ||
      admission_.mode() != Mode::kExec)
    return;
  std::optional<std::string> option = decision.program->FindLackingOption(request.words);
  if (!option) return;
  const Destination real = placement_.Place(request.name, /*in_process=*/false);
  if (!real.leaves_workspace()) return;
  runtime::Runtime& runtime = *real.entry->runtime;
  if (!runtime.is_confined() || runtime.surroundings() == nullptr) return;
  const auto found = runtime.Locate(request.name, kDefaultSearchPath, admission_.ScriptFiles("/"));
  if (!found || found->empty()) return;
  decision.destination = real;
  decision.lacking_option = std::move(option);
}

void Decider::PlaceByFit(const CommandRequest& request, Purpose purpose,
                         CommandDecision& decision) {
  Destination& destination = decision.destination;
  if (!placement_.DependsOnFit(destination, request.name) || admission_.mode() != Mode::kExec)
    return;
  std::vector<std::string> reasons;
  bool is_known = false;
  if (purpose == Purpose::kRun) {
    StartWaitingTasks();
    // The runtime may start a process to find out, which must not take the command's signals.
    Task looking(Task::Current());
    const TaskScope scope(looking);
    StartingCommand command(*request.process, admission_);
    destination = placement_.PlaceByFit(destination, request.name, command, reasons);
    decision.process = command.TakeProcess();
  } else if (purpose == Purpose::kExplain && request.line->facts[request.index].words_known) {
    // A record or a replay cannot do this, since the program may have changed or gone by then.
    ForeseenCommand command(*request.line, request.index, admission_);
    destination = placement_.PlaceByFit(destination, request.name, command, reasons);
    is_known = !command.is_unknown();
  }
  decision.fit = !reasons.empty() ? Join(reasons, "; ")
                 : is_known       ? "the program fits there"
                                  : "if the program fits there, which is judged when it starts";
}

void Decider::Admit(const CommandRequest& request, Purpose purpose, CommandDecision& decision) {
  const Destination& destination = decision.destination;
  // A builtin or a command of a whole line has no run of its own that ends here.
  const bool has_run =
      request.kind == Kind::kProgram || request.kind == Kind::kChild || !request.script.empty();
  const Admission::Attempt attempt{
      .words = request.words,
      .cwd = request.cwd,
      .runtime = decision.runtime_name(),
      .needs_listing = request.needs_listing,
      .has_own_files = request.kind == Kind::kProgram && destination.leaves_workspace() &&
                       destination.entry->runtime->has_own_files(),
      .hears_hooks = request.hears_hooks && purpose != Purpose::kRecord,
      .process = decision.process ? &*decision.process : request.process,
      .script = request.script,
      .run = has_run ? &decision.run : nullptr};
  Judgment judgment = request.words.empty() ? Judgment() : admission_.Judge(attempt);
  if (purpose == Purpose::kRun) KeepObjection(request.words, judgment);
  if (request.line != nullptr)
    admission_.JudgePaths(request.line->ctx.commands[request.index], judgment);

  if (judgment.refusal) {
    decision.refusal = std::move(judgment.refusal);
  } else if (purpose != Purpose::kRun || request.words.empty()) {
    decision.refusal = SettleAsTyped(request, judgment.asks, purpose);
  } else {
    decision.refusal = admission_.Approve(attempt, judgment.asks);
  }
  // A program that was read from a descriptor, to be shown, is put back there.
  if (decision.run == nullptr || decision.run->texts.back().fd < 0) return;
  if (!decision.process) decision.process = *request.process;
  const CommandText& program = decision.run->texts.back();
  decision.process->fds.Set(program.fd, MakeTextSource(program.bytes));
}

std::optional<Refusal> Decider::SettleAsTyped(const CommandRequest& request,
                                              std::span<const Refusal> asks, Purpose purpose) {
  if (asks.empty()) return std::nullopt;
  const Use use = UseFor(purpose);
  const auto texts =
      use != Use::kAssume ? ForeseeTexts(admission_, *request.line, request.index) : std::nullopt;
  if (!texts) return asks.front();
  const RouteCommand& command = request.line->ctx.commands[request.index];
  const std::vector<std::string>& words = command.words.empty() ? command.paths : command.words;
  return admission_.Settle(asks, {command.command, words, request.cwd, *texts}, use);
}

// The run judges each connection as it comes. This is only those that the words spell out.
std::vector<Refusal> Decider::ForeseeRequests(const AnalyzedLine& line, std::size_t index,
                                              bool hears_hooks, Use use) {
  const RouteCommand& command = line.ctx.commands[index];
  const CommandFacts& facts = line.facts[index];
  const Command* const program = FindProgram(command.command);
  if (program == nullptr || !program->connects || !facts.words_known ||
      facts.is_function_or_alias || placement_.Place(command.command, true).leaves_workspace())
    return {};
  std::vector<Refusal> refusals;
  for (const Usage::Request& wanted : UsageOf(command.words).requests) {
    const Expected<net::Host> host = net::Host::Parse(wanted.host);
    if (!host || host->name == kHostName) continue;
    const net::Attempt attempt{command.command, facts.cwd, {*host, wanted.port}};
    if (auto refusal = network_.Foresee(attempt, {wanted.method, wanted.path, wanted.has_body},
                                        hears_hooks, use))
      refusals.push_back(*std::move(refusal));
    if (!refusals.empty() && !refusals.back().ask_id.empty()) break;
  }
  return refusals;
}

// Otherwise a line that is sent again after each approval would repeat what came before the ask.
void Decider::SettleNetworkAsks(const AnalyzedLine& line, LineDecision& decision) {
  for (std::size_t i = 0; i < line.facts.size(); ++i) {
    const std::vector<Refusal> refusals =
        ForeseeRequests(line, i, /*hears_hooks=*/false, Use::kCheck);
    if (refusals.empty() || refusals.back().ask_id.empty()) continue;
    decision.routing.refusal = refusals.back();
    decision.refused_command = line.ctx.commands[i].command;
    return;
  }
}

void Decider::KeepObjection(std::span<const std::string> words, const Judgment& judgment) {
  if (admission_.listener() == nullptr) return;
  if (!admission_.profile().pre_command.empty()) {
    judged_.With([&](auto& judged) {
      if (judged.size() < kMostKept) judged.insert(HashOf(words));
    });
  }
  if (!judgment.refusal && judgment.asks.empty()) return;
  objections_.With([&](auto& objections) {
    if (objections.size() == kMostKept) return;
    objections.emplace(std::vector(words.begin(), words.end()),
                       judgment.refusal ? *judgment.refusal : judgment.asks.front());
  });
}

bool Decider::HasJudged(const std::vector<std::string>& words) const {
  return judged_.With([&](const auto& judged) {
    return judged.size() == kMostKept || judged.contains(HashOf(words));
  });
}

std::optional<Refusal> Decider::FindObjection(const std::vector<std::string>& words) const {
  return objections_.With([&](const auto& objections) {
    const auto found = objections.find(words);
    return found != objections.end() ? std::optional(found->second) : std::nullopt;
  });
}

}  // namespace shunt::policy
