#include "workspace/audit/replay.h"

#include <algorithm>

#include "base/text.h"
#include "workspace/audit/records.h"
#include "workspace/config_errors.h"
#include "workspace/explain.h"
#include "workspace/own_task.h"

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

  AnalyzedLine line{*std::move(recorded.explanation.ctx), std::move(recorded.facts)};
  const bool has_values = recorded.has_values || RestoreValues(core, line.ctx.env);
  replayed.exact = has_values && !recorded.words_withheld;
  const Access* access = SHUNT_TRY(core.FindAccess(line.ctx.profile));
  line.ctx.profile = access->clearance.profile;
  const MountsPtr mounts = core.keeper.mounts()->Table(access->mount_modes);
  line.ctx.mounts = MountPrefixes(*mounts);

  const policy::Identity identity{line.ctx.session_id, line.ctx.agent_id};
  policy::Admission admission({access->clearance, identity, core.asks, mounts});
  const OwnTask task(std::make_shared<Quota>(core.limits), core.limits.timeout);
  try {
    const Decision decision =
        Decide(core, admission, line, recorded.chosen, policy::AskLedger::Use::kAssume);
    replayed.after = ExplainDecision(core, admission, line, decision, Purpose::kReplay);
  } catch (const Stop&) {
    return Invalid("{}", TrimSpace(task.budget()->ending().message));
  }
  replayed.changed =
      replayed.before && !IsSameDecision(*replayed.before, replayed.after, recorded.words_withheld);
  return replayed;
}

}  // namespace shunt::workspace
