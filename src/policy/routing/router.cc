#include "policy/routing/router.h"

#include <algorithm>

#include "base/text/text.h"
#include "policy/scripts/script_context.h"

namespace shunt::policy {
namespace {

Refusal RoutingError(const std::string& policy, std::string_view cause) {
  return {Refusal::Kind::kFailed, fmt::format("{}: {}", policy, TrimSpace(cause)), policy};
}

std::string FileOf(const LinePolicy& policy) {
  if (const auto* script = std::get_if<ScriptSource>(&policy.source)) return script->name;
  if (const auto* program = std::get_if<Program>(&policy.source)) return program->script.name;
  return {};
}

}  // namespace

// Collects the answers about one line.
class Router::Hearing {
 public:
  Hearing(const Router& router, const RouteContext& ctx, const Files& files, Routing& routing)
      : router_(router), ctx_(ctx), files_(files), routing_(routing) {}

  void HearPolicies(std::span<const LinePolicy> policies) {
    for (const LinePolicy& policy : policies) {
      if (routing_.refusal) return;
      const Verdict verdict =
          std::visit([this](const auto& source) { return Hear(source); }, policy.source);
      if (!verdict) {
        NoteFailure(policy.name, verdict.error().message);
      } else if (!*verdict) {
        routing_.answers.push_back({policy.name, "none"});
      } else if (!policy.may_route && std::holds_alternative<Route>(**verdict)) {
        NoteFailure(policy.name, "a profile's program may deny or ask, but not route");
      } else {
        std::visit([&](const auto& outcome) { Note(policy.name, outcome); }, **verdict);
      }
      routing_.answers.back().source = FileOf(policy);
    }
  }

  void FollowRoutes() {
    if (routes_.empty() || routing_.placement.routed() != nullptr) return;
    const auto [first_policy, first] = routes_.front();
    routing_.placement.RouteTo(*first);
    for (const auto& [policy, entry] : routes_) {
      if (entry == first) continue;
      routing_.refusal = {Refusal::Kind::kDeny,
                          fmt::format("{} routes the line to {}, but {} routes it to {}",
                                      *first_policy, first->name, *policy, entry->name),
                          *policy};
      return;
    }
  }

  void HearEntries() {
    for (const RuntimeEntry& entry : router_.entries_) {
      if (&entry == routing_.placement.routed() || entry.script.index() == 0) continue;
      const std::string name = "script of " + entry.name;
      const Expected<bool> willing = IsWilling(entry);
      if (!willing) return NoteFailure(name, willing.error().message);
      routing_.answers.push_back({name, *willing ? "willing" : "unwilling", entry.name});
      if (!*willing) routing_.placement.StepAside(entry);
    }
  }

 private:
  const std::string& ContextJson() {
    if (json_.empty()) json_ = ScriptContext(ctx_);
    return json_;
  }

  Expected<std::string> Evaluate(const ScriptSource& script) {
    return EvaluateScript(*SHUNT_TRY(router_.EvaluatorFor(script)), script, ContextJson(), files_);
  }

  Verdict Hear(const ScriptSource& script) {
    return ReadExpressionVerdict(SHUNT_TRY(Evaluate(script)));
  }
  Verdict Hear(const Program& program) { return RunProgram(program, ContextJson(), files_); }
  Verdict Hear(const LinePolicy::Function& function) { return function(ctx_); }

  Expected<bool> IsWilling(const RuntimeEntry& entry) {
    if (const auto* script = std::get_if<ScriptSource>(&entry.script)) {
      return ReadWillingness(SHUNT_TRY(Evaluate(*script)));
    }
    return std::get<RuntimeEntry::Function>(entry.script)(ctx_);
  }

  void Note(const std::string& policy, const Route& route) {
    const Expected<const RuntimeEntry*> entry = router_.Named(route.runtime);
    if (!entry) return NoteFailure(policy, entry.error().message);
    routing_.answers.push_back({policy, "route", (*entry)->name});
    routes_.emplace_back(&policy, *entry);
  }
  void Note(const std::string& policy, const Deny& deny) {
    routing_.answers.push_back({policy, "deny", {}, deny.reason});
    routing_.refusal = {Refusal::Kind::kDeny, deny.reason, policy};
  }
  void Note(const std::string& policy, const Ask& ask) {
    routing_.answers.push_back({policy, "ask", {}, ask.reason});
    routing_.asks.push_back({Refusal::Kind::kPending, ask.reason, policy});
  }

  void NoteFailure(const std::string& policy, const std::string& cause) {
    routing_.answers.push_back({policy, "error", {}, cause});
    routing_.refusal = RoutingError(policy, cause);
  }

  const Router& router_;
  const RouteContext& ctx_;
  const Files& files_;
  Routing& routing_;
  std::string json_;
  std::vector<std::pair<const std::string*, const RuntimeEntry*>> routes_;
};

Router::Router(std::vector<RuntimeEntry> entries, std::vector<LinePolicy> policies)
    : entries_(std::move(entries)),
      policies_(std::move(policies)),
      needs_context_(!policies_.empty() ||
                     std::ranges::any_of(entries_, [](const RuntimeEntry& entry) {
                       return entry.captures_line || entry.script.index() != 0;
                     })) {}

Routing Router::Unasked(const std::optional<std::string>& chosen) const {
  Routing routing{Placement(entries_)};
  if (!chosen) return routing;
  if (const Expected<const RuntimeEntry*> entry = Named(*chosen)) {
    routing.placement.RouteTo(**entry);
    routing.answers.push_back({"caller", "route", (*entry)->name});
  } else {
    routing.refusal = RoutingError("caller", entry.error().message);
  }
  return routing;
}

Routing Router::Decide(const RouteContext& ctx, const std::optional<std::string>& chosen,
                       std::span<const LinePolicy> more, const Files& files) const {
  Routing routing = Unasked(chosen);
  Hearing hearing(*this, ctx, files, routing);
  hearing.HearPolicies(policies_);
  hearing.HearPolicies(more);
  if (!routing.refusal) hearing.FollowRoutes();
  if (!routing.refusal) hearing.HearEntries();
  return routing;
}

Expected<void> Router::Try(const LinePolicy& policy, const RouteContext& ctx,
                           const Files& files) const {
  Routing routing = Unasked(std::nullopt);
  Hearing(*this, ctx, files, routing).HearPolicies({&policy, 1});
  if (routing.answers.back().kind == "error") return Fail("{}", routing.answers.back().reason);
  return {};
}

Expected<runtime::Evaluator*> Router::EvaluatorFor(const ScriptSource& script) const {
  runtime::Evaluator* first = nullptr;
  for (const RuntimeEntry& entry : entries_) {
    runtime::Evaluator* evaluator = entry.runtime != nullptr ? entry.runtime->evaluator() : nullptr;
    if (evaluator != nullptr && evaluator->language() == script.language) return evaluator;
    if (first == nullptr) first = evaluator;
  }
  if (first != nullptr) return first;
  return Fail("no evaluator in `runtimes` can run {}; add {}", script.name,
              script.language == Language::kPython ? "monty" : "quickjs");
}

Expected<const RuntimeEntry*> Router::Named(std::string_view name) const {
  if (const RuntimeEntry* entry = FindEntry(entries_, name)) return entry;
  std::vector<std::string> names;
  for (const RuntimeEntry& entry : entries_) names.push_back(entry.name);
  return Fail("unknown runtime '{}'; the workspace has {}", name, Join(names, ", "));
}

}  // namespace shunt::policy
