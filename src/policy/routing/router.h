#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "policy/routing/placement.h"
#include "policy/scripts/scripts.h"
#include "shunt/results.h"

namespace shunt::policy {

// One policy that answers for a whole line.
struct LinePolicy {
  using Function = HostFunction<std::optional<RouteOutcome>, RouteContext>;

  std::string name;
  std::variant<ScriptSource, Program, Function> source;
  bool may_route = true;
};

// What the policies made of a line.
struct Routing {
  Placement placement;
  // A deny or a routing error ends the line. So does each ask, until it is approved.
  std::optional<Refusal> refusal;
  std::vector<Refusal> asks;
  std::vector<Explanation::Answer> answers;
};

// Decides where a workspace's lines go. Immutable and thread-safe.
class Router {
 public:
  // `entries` holds the workspace. `policies` are asked in order.
  Router(std::vector<RuntimeEntry> entries, std::vector<LinePolicy> policies);

  // If not, a line needs Decide() only if its caller names a runtime.
  bool needs_context() const { return needs_context_; }

  // `chosen` is the caller's runtime, `more` the profile's policies, and `files` what scripts read.
  Routing Decide(const RouteContext& ctx, const std::optional<std::string>& chosen,
                 std::span<const LinePolicy> more, const Files& files) const;

  // Asks one policy, only to see whether it can answer.
  Expected<void> Try(const LinePolicy& policy, const RouteContext& ctx, const Files& files) const;

  // The first evaluator of the script's language, else the first of any.
  Expected<runtime::Evaluator*> EvaluatorFor(const ScriptSource& script) const;

  const std::vector<RuntimeEntry>& entries() const { return entries_; }
  const std::vector<LinePolicy>& policies() const { return policies_; }

 private:
  class Hearing;

  Routing Unasked(const std::optional<std::string>& chosen) const;
  Expected<const RuntimeEntry*> Named(std::string_view name) const;

  std::vector<RuntimeEntry> entries_;
  std::vector<LinePolicy> policies_;
  bool needs_context_;
};

}  // namespace shunt::policy
