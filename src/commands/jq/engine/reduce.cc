// `reduce`. Its state is often an object that gains a member at each step, and a copy each time
// would take time in the square of its size. So steps such as `.[$key] += 1` change it in place.

#include "commands/jq/engine/builtins.h"
#include "commands/jq/engine/evaluator.h"

namespace shunt::commands::jq {
namespace {

using Op = Filter::Op;

// Such as .[a].b
bool IsPlainPath(const Filter& path) {
  return path.op == Op::kIndex && !path.is_optional &&
         (path.parts[0].op == Op::kIdentity || IsPlainPath(path.parts[0]));
}

bool IsEdit(const Filter& step) {
  static const Function kAdd = FindFunction("+/2");
  switch (step.op) {
    case Op::kBind: return IsEdit(step.parts[1]);
    case Op::kPipe: return IsEdit(step.parts[0]) && IsEdit(step.parts[1]);
    case Op::kIf: return IsEdit(step.parts[1]) || IsEdit(step.parts[2]);
    case Op::kUpdate: return IsPlainPath(step.parts[0]);
    case Op::kCall: return step.function == kAdd && step.parts[0].op == Op::kIdentity;
    default: return false;
  }
}

// The same as object + {(key): value}.
Json SetMember(Pool& pool, std::optional<ObjectDraft>& draft, Json object, Member member) {
  if (!draft || member.value.MayHold(object)) draft.emplace(pool, object);
  draft->Set(member);
  return draft->object();
}

}  // namespace

// Changes what `path` leads to from `state`, but for its first key. That is left in `first`.
Evaluator::Outcome Evaluator::ChangeBelowFirst(const Filter& path, Json state, Json& first,
                                               Change change) {
  const Json key = Only(path.parts[1], state);
  if (path.parts[0].op != Op::kIdentity) {
    return ChangeBelowFirst(path.parts[0], state, first,
                            [&](Json inner) { return ChangeKey(inner, key, false, change); });
  }
  const std::optional<Json> old = Index(state, first = key);
  Require(old.has_value());
  return change(*old);
}

// If there is a `draft`, it is the state, and nothing else refers to it.
Json Evaluator::Step(const Filter& step, Json state, std::optional<ObjectDraft>& draft) {
  CheckStack();
  if (step.op == Op::kIdentity) return state;
  if (!state.is_object() || !IsEdit(step)) return draft.reset(), Only(step, state);
  const std::span<const Filter> parts = step.parts;
  if (step.op == Op::kPipe) return Step(parts[1], Step(parts[0], state, draft), draft);
  if (step.op == Op::kIf) return Step(parts[Only(parts[0], state).is_true() ? 1 : 2], state, draft);
  if (step.op == Op::kBind) {
    const Json value = Only(parts[0], state);
    if (value.MayHold(state)) draft.reset();
    const Json outer = std::exchange(variables_[step.variable], value);
    state = Step(parts[1], state, draft);
    variables_[step.variable] = outer;
    return state;
  }
  if (step.op == Op::kCall) {
    const Json more = Only(parts[1], state);
    if (more.is_null()) return state;
    const auto holds_state = [&](const Member& member) { return member.value.MayHold(state); };
    if (std::ranges::any_of(more.members(), holds_state)) draft.reset();
    for (const Member& member : more.members()) state = SetMember(pool_, draft, state, member);
    return state;
  }
  Json key;
  const Outcome outcome =
      ChangeBelowFirst(parts[0], state, key, [&](Json old) { return FirstResult(parts[1], old); });
  if (!outcome.is_changed) return state;
  if (outcome.value) return SetMember(pool_, draft, state, {key.text(), *outcome.value});
  draft.reset();
  return *ChangeKey(state, key, false, [&](Json /*old*/) { return outcome; }).value;
}

bool Evaluator::Reduce(const Filter& filter, Json input, Sink sink) {
  constexpr std::size_t kAlwaysSpared = 16 << 20;
  constexpr std::size_t kSparedPerStep = 2 << 10;
  constexpr std::size_t kManySteps = 256;
  Json state = Only(filter.parts[1], input);
  std::optional<ObjectDraft> draft;
  std::size_t steps = 0;
  const std::size_t before = pool_.bytes();
  Run(filter.parts[0], input, [&](Json value) {
    variables_[filter.variable] = value;
    state = Step(filter.parts[2], state, draft);
    // libjq changes any large value in place.
    Require(++steps < kManySteps ||
            pool_.bytes() - before < kAlwaysSpared + steps * kSparedPerStep);
    return true;
  });
  return sink(state);
}

}  // namespace shunt::commands::jq
