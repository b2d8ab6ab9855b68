#include "policy/scripts/hooks.h"

#include "base/text/text.h"

namespace shunt::policy {
namespace {

using Opinion = Expected<std::optional<Objection>>;

Opinion HearProgram(const Program& program, const std::string& ctx_json, const Files& files) {
  const std::optional<RouteOutcome> outcome = SHUNT_TRY(RunProgram(program, ctx_json, files));
  if (!outcome) return std::nullopt;
  if (const auto* deny = std::get_if<Deny>(&*outcome)) return *deny;
  if (const auto* ask = std::get_if<Ask>(&*outcome)) return *ask;
  return Fail("a hook may deny or ask, but not route");
}

Refusal ToRefusal(const std::string& hook, const Expected<Objection>& objection) {
  if (!objection) {
    return {Refusal::Kind::kFailed,
            fmt::format("{} failed: {}", hook, TrimSpace(objection.error().Message())), hook};
  }
  if (const auto* deny = std::get_if<Deny>(&*objection))
    return {Refusal::Kind::kDeny, deny->reason, hook};
  return {Refusal::Kind::kPending, std::get<Ask>(*objection).reason, hook};
}

}  // namespace

void Judgment::Add(const Refusal& objection) {
  if (objection.kind == Refusal::Kind::kPending) {
    asks.push_back(objection);
  } else if (!refusal) {
    refusal = objection;
  }
}

template <typename Context>
void HearHooks(const std::vector<Hook<Context>>& hooks, const Context& ctx,
               const HookSetting& setting, const Files& files, Judgment& judgment) {
  for (const Hook<Context>& hook : hooks) {
    if (judgment.refusal) return;
    const auto* program = std::get_if<Program>(&hook.source);
    const Opinion opinion = program != nullptr
                                ? HearProgram(*program, ScriptContext(ctx, setting), files)
                                : std::get<0>(hook.source)(ctx);
    if (!opinion) {
      judgment.Add(ToRefusal(hook.name, std::unexpected(opinion.error())));
    } else if (*opinion) {
      judgment.Add(ToRefusal(hook.name, **opinion));
    }
  }
}

template void HearHooks(const std::vector<Hook<CommandContext>>&, const CommandContext&,
                        const HookSetting&, const Files&, Judgment&);
template void HearHooks(const std::vector<Hook<OpContext>>&, const OpContext&, const HookSetting&,
                        const Files&, Judgment&);
template void HearHooks(const std::vector<Hook<SessionContext>>&, const SessionContext&,
                        const HookSetting&, const Files&, Judgment&);
template void HearHooks(const std::vector<Hook<NetworkContext>>&, const NetworkContext&,
                        const HookSetting&, const Files&, Judgment&);

}  // namespace shunt::policy
