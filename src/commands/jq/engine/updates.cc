// `path |= change`, on which the other assignments and `del` are built. jq lists the paths first,
// and then changes each. One pass gives the same if no path leads into another.

#include "commands/jq/engine/builtins.h"
#include "commands/jq/engine/evaluator.h"

namespace shunt::commands::jq {
namespace {

using Op = Filter::Op;

// For paths such as `.a, .b[].c`, which depend on nothing that the others change.
void ListFirstKeys(const Filter& path, std::vector<std::string_view>& keys) {
  Require(path.op == Op::kComma || path.op == Op::kIterate || path.op == Op::kIndex);
  const Filter& left = path.parts[0];
  if (path.op == Op::kIndex) {
    Require(path.parts[1].op == Op::kConstant);
    if (left.op == Op::kIdentity) {
      const std::string_view key = path.parts[1].constant.text();
      Require(std::ranges::count(keys, key) == 0);
      return keys.push_back(key);
    }
  }
  ListFirstKeys(left, keys);
  if (path.op == Op::kComma) ListFirstKeys(path.parts[1], keys);
}

}  // namespace

Evaluator::Outcome Evaluator::FirstResult(const Filter& filter, Json old) {
  Outcome first{.is_changed = true};
  Run(filter, old, [&](Json value) { return first.value = value, false; });
  return first;
}

Json Evaluator::Update(const Filter& filter, Json input) {
  const Outcome outcome =
      ChangeAt(filter.parts[0], input, [&](Json old) { return FirstResult(filter.parts[1], old); });
  return outcome.is_changed ? outcome.value.value_or(Json()) : input;
}

Evaluator::Outcome Evaluator::ChangeAt(const Filter& path, Json value, Change change) {
  CheckStack();
  const std::span<const Filter> parts = path.parts;
  switch (path.op) {
    case Op::kIdentity: return change(value);
    case Op::kEmpty: return {};
    case Op::kPipe:
      return ChangeAt(parts[0], value,
                      [&](Json inner) { return ChangeAt(parts[1], inner, change); });
    case Op::kIf: return ChangeAt(parts[Only(parts[0], value).is_true() ? 1 : 2], value, change);
    case Op::kIndex:
      return ChangeAt(parts[0], value, [&, key = Only(parts[1], value)](Json container) {
        return ChangeKey(container, key, path.is_optional, change);
      });
    case Op::kIterate:
      return ChangeAt(parts[0], value, [&](Json container) {
        return ChangeEach(container, path.is_optional, change);
      });
    case Op::kComma: {
      std::vector<std::string_view> keys;
      ListFirstKeys(path, keys);
      const Outcome first = ChangeAt(parts[0], value, change);
      const Outcome second = ChangeAt(parts[1], first.value.value_or(value), change);
      return second.is_changed ? second : first;
    }
    default: LeaveToLibjq();
  }
}

Evaluator::Outcome Evaluator::ChangeKey(Json container, Json key, bool is_optional, Change change) {
  const std::optional<Json> old = Index(container, key);
  Require(old || is_optional);
  const auto [is_changed, value] = old ? change(*old) : Outcome();
  if (!is_changed) return {};
  Values parts(pool_);
  if (!key.is_string()) {
    const std::span<const Json> items = container.items();
    const auto at =
        static_cast<std::size_t>(key.integer() + (key.integer() < 0 ? std::ssize(items) : 0));
    Require(at < items.size());
    parts.Append(items.first(at));
    if (value) parts.Add(*value);
    parts.Append(items.subspan(at + 1));
    return {true, Json::Array(parts.items())};
  }
  if (container.is_null() && !value) return {};
  const std::span<const Member> members =
      container.is_null() ? std::span<const Member>() : container.members();
  parts = Values(pool_, 2 * members.size() + 2);
  for (const Member& member : members) {
    if (value || member.key != key.text())
      parts.Append(std::array{Json::String(member.key), member.value});
  }
  if (value) parts.Append(std::array{key, *value});
  return {true, Json::Object(pool_, parts.items())};
}

Evaluator::Outcome Evaluator::ChangeEach(Json container, bool is_optional, Change change) {
  if (is_optional && !container.is_container()) return {};
  const std::span<const Json> elements = container.Elements(pool_);
  Values parts(pool_);
  for (std::size_t at = 0; at < elements.size(); ++at) {
    CheckBudget();
    const Outcome outcome = change(elements[at]);
    if (outcome.is_changed && !outcome.value) continue;
    if (container.is_object()) parts.Add(Json::String(container.members()[at].key));
    parts.Add(outcome.value.value_or(elements[at]));
  }
  return {true,
          container.is_object() ? Json::Object(pool_, parts.items()) : Json::Array(parts.items())};
}

}  // namespace shunt::commands::jq
