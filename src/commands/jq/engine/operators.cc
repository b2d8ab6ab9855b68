// Arithmetic and comparison.

#include <cmath>

#include "commands/jq/engine/builtins.h"

namespace shunt::commands::jq {
namespace {

Json Add(Pool& pool, Json left, Json right) {
  return left.is_array() && right.is_array() ? Json::Joined(pool, left, right)
                                             : Sum(pool, std::array{left, right});
}

Json Subtract(Pool& pool, Json left, Json right) {
  if (!left.is_array()) return Json::Number(left.number() - right.number());
  const std::span<const Json> unwanted = right.items();
  Values kept(pool);
  for (const Json& item : left.items()) {
    CheckBudget();
    if (std::ranges::find(unwanted, item) == unwanted.end()) kept.Add(item);
  }
  return Json::Array(kept.items());
}

Json Multiply(Pool& pool, Json left, Json right) {
  if (!left.is_object()) return Json::Number(left.number() * right.number());
  Values merged(pool);
  AddMembers(merged, left);
  for (const auto& [key, value] : right.members()) {
    const Json* const old = value.is_object() ? left.Find(key) : nullptr;
    merged.Add(Json::String(key));
    merged.Add(old != nullptr && old->is_object() ? Multiply(pool, *old, value) : value);
  }
  return Json::Object(pool, merged.items());
}

Json Divide(Pool& pool, Json left, Json right) {
  return left.is_string() ? SplitText(pool, left, right)
                          : Json::Number(left.number() / right.number());
}

Json Remainder(Pool& /*pool*/, Json left, Json right) {
  Require(right.integer() != 0);
  return Json::Number(static_cast<double>(left.integer() % right.integer()));
}

// A literal keeps its digits, and its zero gets no sign.
Json Negate(Pool& pool, Json number, Json /*none*/) {
  if (!number.is_literal()) return Json::Number(-number.number());
  if (number.literal().starts_with('-')) return Json::Literal(number.literal().substr(1));
  if (number.number() == 0) return number;
  PoolText negative(pool);
  negative.Add('-');
  negative.Append(number.literal());
  return Json::Literal(negative.view());
}

template <typename Holds>
Json Compare(Pool& /*pool*/, Json left, Json right) {
  return Json::Bool(Holds()(left, right));
}

template <double (*kFunction)(double)>
Json Calculate(Pool& /*pool*/, Json number, Json /*none*/) {
  return Json::Number(kFunction(number.number()));
}

Json Not(Pool& /*pool*/, Json value, Json /*none*/) { return Json::Bool(!value.is_true()); }

constexpr NamedFunction kOperators[] = {
    {"+/2", Add},
    {"-/2", Subtract},
    {"*/2", Multiply},
    {"//2", Divide},
    {"%/2", Remainder},
    {"_negate/0", Negate},
    {"==/2", Compare<std::equal_to<>>},
    {"!=/2", Compare<std::not_equal_to<>>},
    {"</2", Compare<std::less<>>},
    {"<=/2", Compare<std::less_equal<>>},
    {">/2", Compare<std::greater<>>},
    {">=/2", Compare<std::greater_equal<>>},
    {"not/0", Not},
    {"floor/0", Calculate<::floor>},
    {"ceil/0", Calculate<::ceil>},
    {"round/0", Calculate<::round>},
    {"sqrt/0", Calculate<::sqrt>},
    {"fabs/0", Calculate<::fabs>},
};

}  // namespace

std::span<const NamedFunction> Operators() { return kOperators; }

Json Sum(Pool& pool, std::span<const Json> values) {
  while (!values.empty() && values.front().is_null()) values = values.subspan(1);
  if (values.empty()) return {};
  Json sum = values.front();
  PoolText text(pool);
  Values parts(pool);
  for (const Json& value : values) {
    if (value.is_null()) continue;
    if (sum.is_string()) {
      text.Append(value.text());
    } else if (sum.is_array()) {
      parts.Append(value.items());
    } else if (sum.is_object()) {
      AddMembers(parts, value);
    } else if (&value != values.data()) {
      if ((&value - values.data()) % 1024 == 0) CheckBudget();
      sum = Json::Number(sum.number() + value.number());
    }
  }
  if (sum.is_string()) return Json::String(text.view());
  if (sum.is_array()) return Json::Array(parts.items());
  return sum.is_object() ? Json::Object(pool, parts.items()) : sum;
}

}  // namespace shunt::commands::jq
