// Admitting commands and variable writes. admission_files.cc has the file operations, and
// admission_asks.cc the approvals.
#include "policy/admission/admission.h"

#include <algorithm>

#include "policy/catalog.h"

namespace shunt::policy {

std::string DescribeRefusal(std::string_view command, const Refusal& refusal) {
  if (command.empty()) command = "bash";
  if (refusal.kind != Refusal::Kind::kPending) {
    return fmt::format("{}: policy denied: {}\n", command, refusal.reason);
  }
  return fmt::format("{}: requires approval: {} (ask {})\n", command, refusal.reason,
                     refusal.ask_id);
}

Admission::Admission(const Setup& setup)
    : setup_(setup),
      repositories_(setup.profile.rules, *setup.mounts),
      script_gate_(setup.profile.rules, repositories_),
      view_(*setup.mounts,
            profile().judges_files() || hides_paths() || profile().may_ask() ||
                    setup.listener != nullptr
                ? static_cast<Gate*>(this)
                : nullptr,
            setup.history, setup.surroundings),
      script_view_(*setup.mounts, &script_gate_, setup.history, setup.surroundings) {}

void Admission::SetLine(std::string_view text, Environment env) {
  line_ = text;
  env_ = std::move(env);
}

Judgment Admission::Judge(const Attempt& attempt) {
  const Rules& rules = profile().rules;
  Judgment judgment;
  if (!profile().judges_commands() && !attempt.has_own_files) return judgment;
  CommandWords command(attempt.words, attempt.cwd);
  if (const Refusal* rule = rules.JudgeCommand(command)) judgment.Add(*rule);
  if (attempt.needs_listing && rules.CheckListing(command) != Rules::Listing::kAllowed) {
    judgment.Add({Refusal::Kind::kDeny, "it is not on the profile's allow list",
                  "profile " + profile().name});
  }
  const bool judges_operands = attempt.has_own_files && rules.judges_paths();
  const bool hears_hooks = attempt.hears_hooks && !profile().pre_command.empty();
  if (judgment.refusal || (!hears_hooks && !judges_operands)) return judgment;

  RouteCommand named{.words = {attempt.words.begin(), attempt.words.end()}};
  AddPaths(attempt.words, command.usage(), attempt.cwd, named);
  if (judges_operands) JudgePaths(named, judgment);
  if (!hears_hooks) return judgment;
  CommandContext ctx{.command = std::string(ProgramName(attempt.words.front())),
                     .words = std::move(named.words),
                     .paths = std::move(named.paths),
                     .reads = std::move(named.reads),
                     .writes = std::move(named.writes),
                     .runtime = std::string(attempt.runtime),
                     .cwd = std::string(attempt.cwd)};
  Identify(ctx);
  HearHooks(profile().pre_command, ctx, SettingAt(attempt.cwd, attempt.process),
            ScriptFiles(attempt.cwd), judgment);
  return judgment;
}

void Admission::HearNetworkHooks(const net::Attempt& attempt, Judgment& judgment) {
  if (profile().pre_network.empty()) return;
  NetworkContext ctx{attempt.to.host.name, attempt.to.port, attempt.command};
  Identify(ctx);
  HearHooks(profile().pre_network, ctx, SettingAt(attempt.cwd), ScriptFiles(attempt.cwd), judgment);
}

void Admission::JudgePaths(const RouteCommand& command, Judgment& judgment) const {
  for (const std::string& path : command.paths) {
    // A tool's spec tells a file from a word that only looks like one.
    if (command.builtin && std::ranges::count(command.reads, path) == 0 &&
        std::ranges::count(command.writes, path) == 0)
      continue;
    if (const Refusal* rule = profile().rules.JudgePath(path, command.words)) judgment.Add(*rule);
  }
}

std::optional<Refusal> Admission::Approve(const Attempt& attempt, std::span<const Refusal> asks) {
  if (has_approved_runs_) {
    const std::lock_guard lock(mutex_);
    std::erase_if(approved_runs_,
                  [&](const auto& run) { return std::ranges::equal(run.first, attempt.words); });
  }
  if (!asks.empty()) return SettleCommand(attempt, asks);
  // What it does to a file may yet need an approval, which is then bound to these.
  if (attempt.run != nullptr && profile().may_ask_about_files()) {
    CommandTexts texts = FindScripts(attempt);
    if (auto input = attempt.process != nullptr ? PeekInput(attempt.words, attempt.process->fds)
                                                : std::nullopt)
      texts.push_back(*std::move(input));
    Track(attempt, std::move(texts), /*is_approved=*/false);
  }
  return std::nullopt;
}

std::optional<Refusal> Admission::AdmitVariable(std::string_view name,
                                                std::optional<std::string_view> value) {
  SessionContext ctx{.name = std::string(name), .value = std::optional<std::string>(value)};
  Identify(ctx);
  Judgment judgment;
  HearHooks(profile().pre_session, ctx, SettingAt(env_.Get("PWD").value_or("/")), ScriptFiles("/"),
            judgment);
  if (!judgment.refusal && !judgment.asks.empty()) {
    const std::string write =
        value ? fmt::format("{}={}", name, *value) : fmt::format("unset {}", name);
    judgment.refusal = Settle(judgment.asks, {name, {&write, 1}}, AskLedger::Use::kSpend);
  }
  return Conclude(name, std::move(judgment.refusal));
}

std::optional<Refusal> Admission::Conclude(std::string_view command,
                                           std::optional<Refusal> refusal) {
  if (!refusal) return refusal;
  Note(*refusal);
  if (refusal->kind != Refusal::Kind::kPending) return refusal;
  Task::Current()->budget().End({kRefusedStatus, DescribeRefusal(command, *refusal)});
  throw BudgetEnded();
}

void Admission::Note(const Refusal& refusal) {
  first_refusal_.With([&](std::optional<Refusal>& first) {
    if (!first) first = refusal;
  });
  if (setup_.listener != nullptr) setup_.listener->OnRefusal(refusal);
}

std::optional<Refusal> Admission::TakeRefusal() { return first_refusal_.Take(); }

std::optional<Refusal> Admission::first_refusal() const { return first_refusal_.Copy(); }

}  // namespace shunt::policy
