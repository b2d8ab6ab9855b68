#include "workspace/audit/replay.h"

#include <algorithm>

#include "base/result.h"
#include "base/tasks/own_task.h"
#include "base/text/text.h"
#include "policy/explain.h"
#include "workspace/audit/records.h"

namespace shunt::workspace {
namespace {

bool IsSameDecision(const Explanation& before, const Explanation& after, bool words_withheld) {
  if (before.outcome != after.outcome) return false;
  if (before.outcome == Explanation::Outcome::kDeny ||
      before.outcome == Explanation::Outcome::kError)
    return true;
  if (before.commands.size() != after.commands.size()) return words_withheld;
  // A line that waited for approval was never placed.
  const auto is_placed = [](const Explanation::Placement& command) {
    return !command.runtime.empty();
  };
  if (before.outcome == Explanation::Outcome::kAsk &&
      std::ranges::none_of(before.commands, is_placed))
    return true;
  return std::ranges::equal(before.commands, after.commands, {}, &Explanation::Placement::runtime,
                            &Explanation::Placement::runtime);
}

// Puts back the values that the workspace itself gives. False if others stay unknown.
bool RestoreValues(const WorkspaceCore& core, std::map<std::string, std::string>& env) {
  bool complete = true;
  for (auto& [name, value] : env) {
    const auto configured = core.env.find(name);
    complete = complete && configured != core.env.end();
    if (configured != core.env.end()) value = configured->second;
  }
  return complete;
}

}  // namespace

Expected<Replayed> ReplayLine(WorkspaceCore& core, std::string_view json) {
  StoredLine stored = SHUNT_TRY(ReadStoredLine(json));
  RecordedDecision& recorded = stored.decision;
  Replayed replayed{.is_line = stored.is_line, .after = recorded.explanation};
  if (!stored.is_bare) replayed.before = recorded.explanation;
  if (!recorded.explanation.ctx) return replayed;  // No policy ever hears of such a line.

  policy::AnalyzedLine line{*std::move(recorded.explanation.ctx), std::move(recorded.facts)};
  const bool has_values = recorded.has_values || RestoreValues(core, line.ctx.env);
  replayed.exact = has_values && !recorded.words_withheld;
  const policy::CompiledProfile& profile = *SHUNT_TRY(core.FindProfile(line.ctx.profile));
  line.ctx.profile = profile.name;
  const MountsPtr mounts = core.state.mounts()->Table(profile.mount_modes);
  line.ctx.mounts = MountPrefixes(*mounts);
  const policy::Identity identity{line.ctx.session_id, line.ctx.agent_id};
  policy::Admission admission({.profile = profile,
                               .identity = identity,
                               .asks = core.asks,
                               .mounts = mounts,
                               .mode = core.mode});
  policy::Decider decider(core.router, admission, recorded.is_dry_run);

  const OwnTask task(std::make_shared<Quota>(core.limits), core.limits.timeout);
  try {
    constexpr auto kPurpose = policy::Purpose::kReplay;
    replayed.after = policy::Explain(decider, line,
                                     decider.DecideLine(line, recorded.chosen, kPurpose), kPurpose);
  } catch (const Stop&) {
    return Fail("{}", TrimSpace(task.budget()->ending().message));
  }
  replayed.changed =
      replayed.before && !IsSameDecision(*replayed.before, replayed.after, recorded.words_withheld);
  return replayed;
}

}  // namespace shunt::workspace
