#include "commands/jq/engine/evaluator.h"

#include "commands/jq/engine/builtins.h"
#include "commands/jq/engine/pattern.h"

namespace shunt::commands::jq {
namespace {

using Op = Filter::Op;

// Calls `use` with the groups of the first match, or of each.
template <typename Use>
bool ForEachMatch(const Pattern& pattern, std::string_view text, const Use& use) {
  const Regex& regex = pattern.For(text);
  std::vector<RegexSpan> groups;
  for (std::size_t from = 0; regex.Search(text, from, groups); from = groups[0].end) {
    Require(!groups[0].empty());
    if (!use(groups)) return false;
    if (!pattern.is_global()) break;
  }
  return true;
}

}  // namespace

// As Run(). Most operands are this simple.
template <typename Use>
bool Evaluator::ForEach(const Filter& filter, Json input, const Use& use) {
  if (filter.op == Op::kIdentity) return use(input);
  return filter.op == Op::kConstant ? use(filter.constant) : Run(filter, input, use);
}

Json Evaluator::Only(const Filter& filter, Json input) {
  std::optional<Json> result;
  ForEach(filter, input, [&](Json value) {
    Require(!std::exchange(result, value));
    return true;
  });
  Require(result.has_value());
  return *result;
}

bool Evaluator::Iterate(Json container, bool is_optional, Sink sink) {
  const auto pass = [&](Json element) {
    CheckBudget();
    return sink(element);
  };
  if (container.is_array()) return std::ranges::all_of(container.items(), pass);
  if (is_optional && !container.is_object()) return true;
  return std::ranges::all_of(container.members(), pass, &Member::value);
}

bool Evaluator::Alternative(const Filter& filter, Json input, Sink sink) {
  bool has_any = false;
  const bool goes_on = Run(filter.parts[0], input, [&](Json value) {
    has_any |= value.is_true();
    return !value.is_true() || sink(value);
  });
  return has_any ? goes_on : Run(filter.parts[1], input, sink);
}

bool Evaluator::Limit(const Filter& filter, Json input, Sink sink) {
  std::int64_t left = Only(filter.parts[0], input).integer();
  Require(left >= 0);
  bool goes_on = true;
  if (left > 0)
    Run(filter.parts[1], input, [&](Json value) { return (goes_on = sink(value)) && --left > 0; });
  return goes_on;
}

bool Evaluator::BuildObject(std::span<const Filter> rest, Json input, Values& pairs, Sink sink) {
  if (rest.empty()) return sink(Json::Object(pool_, pairs.items()));
  return ForEach(rest.front(), input, [&, size = pairs.size()](Json part) {
    Require(size % 2 == 1 || part.is_string());
    pairs.Truncate(size);
    pairs.Add(part);
    return BuildObject(rest.subspan(1), input, pairs, sink);
  });
}

bool Evaluator::Capture(const Pattern& pattern, std::string_view text, Sink sink) {
  return ForEachMatch(pattern, text, [&](std::span<const RegexSpan> groups) {
    return sink(pattern.Captures(pool_, text, groups));
  });
}

Json Evaluator::Substitute(const Filter& filter, std::string_view text) {
  PoolText out(pool_);
  std::size_t copied = 0;
  ForEachMatch(*filter.pattern, text, [&](std::span<const RegexSpan> groups) {
    out.Append(text.substr(copied, groups[0].begin - copied));
    out.Append(Only(filter.parts[0], filter.pattern->Captures(pool_, text, groups)).text());
    copied = groups[0].end;
    return true;
  });
  out.Append(text.substr(copied));
  return Json::String(out.view());
}

bool Evaluator::Run(const Filter& filter, Json input, Sink sink) {
  CheckStack();
  // One step may go through a long string.
  if (filter.op >= Op::kCall || ++steps_ % 64 == 0) CheckBudget();
  const std::span<const Filter> parts = filter.parts;
  // jq goes through the results of the right side first.
  const auto for_each_pair = [&](const auto& use) {
    return ForEach(parts[1], input, [&](Json right) {
      return ForEach(parts[0], input, [&](Json left) { return use(left, right); });
    });
  };
  switch (filter.op) {
    case Op::kIdentity: return sink(input);
    case Op::kEmpty: return true;
    case Op::kInputs: LeaveToLibjq();
    case Op::kConstant: return sink(filter.constant);
    case Op::kVariable: return sink(variables_[filter.variable]);
    case Op::kBind:
      return Run(parts[0], input, [&](Json value) {
        const Json outer = std::exchange(variables_[filter.variable], value);
        const bool goes_on = Run(parts[1], input, sink);
        variables_[filter.variable] = outer;
        return goes_on;
      });
    case Op::kReduce: return Reduce(filter, input, sink);
    case Op::kPipe:
      return ForEach(parts[0], input, [&](Json value) { return Run(parts[1], value, sink); });
    case Op::kComma: return Run(parts[0], input, sink) && Run(parts[1], input, sink);
    case Op::kAlternative: return Alternative(filter, input, sink);
    case Op::kIf:
      return Run(parts[0], input,
                 [&](Json holds) { return Run(parts[holds.is_true() ? 1 : 2], input, sink); });
    case Op::kLimit: return Limit(filter, input, sink);
    case Op::kIndex:
      return for_each_pair([&](Json container, Json key) {
        const std::optional<Json> value = Index(container, key);
        Require(value || filter.is_optional);
        return !value || sink(*value);
      });
    case Op::kIterate:
      return ForEach(parts[0], input,
                     [&](Json container) { return Iterate(container, filter.is_optional, sink); });
    case Op::kArray: {
      Values items(pool_);
      Run(parts[0], input, [&](Json item) { return items.Add(item), true; });
      return sink(Json::Array(items.items()));
    }
    case Op::kObject: {
      Values pairs(pool_, parts.size());
      return BuildObject(parts, input, pairs, sink);
    }
    case Op::kUpdate: return sink(Update(filter, input));
    case Op::kCall:
      return for_each_pair(
          [&](Json left, Json right) { return sink(filter.function(pool_, left, right)); });
    case Op::kTest:
      return sink(Json::Bool(filter.pattern->For(input.text()).Contains(input.text())));
    case Op::kCapture: return Capture(*filter.pattern, input.text(), sink);
    case Op::kSubstitute: return sink(Substitute(filter, input.text()));
  }
  std::unreachable();
}

}  // namespace shunt::commands::jq
