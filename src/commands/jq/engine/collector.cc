#include "commands/jq/engine/collector.h"

namespace shunt::commands::jq {
namespace {

using Op = Filter::Op;

Filter EachElement() { return {Op::kIterate, {Filter()}}; }

bool IsEachElement(const Filter& filter) {
  return filter.op == Op::kIterate && filter.parts[0].op == Op::kIdentity;
}

bool ReadsInputs(const Filter& filter) {
  return filter.op == Op::kInputs || std::ranges::any_of(filter.parts, ReadsInputs);
}

bool IsFixed(const Filter& filter) {
  return filter.op == Op::kConstant || filter.op == Op::kEmpty ||
         ((filter.op == Op::kArray || filter.op == Op::kObject) &&
          std::ranges::all_of(filter.parts, IsFixed));
}

// Whether only its first part sees the input, and it treats each result of that alone.
bool FollowsFirstPart(const Filter& filter) {
  return filter.op == Op::kPipe || filter.op == Op::kIterate ||
         ((filter.op == Op::kIndex || filter.op == Op::kCall) && IsFixed(filter.parts[1]));
}

// The array or `reduce` that takes all of a stream before anything else happens, or null.
Filter* FindConsumer(Filter& filter) {
  const bool consumes =
      filter.op == Op::kArray || (filter.op == Op::kReduce && IsFixed(filter.parts[1]));
  if (consumes) return &filter;
  return FollowsFirstPart(filter) ? FindConsumer(filter.parts[0]) : nullptr;
}

// The part of `stream` that gives the inputs, or null.
Filter* FindSource(Filter& stream, bool is_slurped) {
  if (is_slurped ? IsEachElement(stream) : stream.op == Op::kInputs) return &stream;
  return FollowsFirstPart(stream) ? FindSource(stream.parts[0], is_slurped) : nullptr;
}

std::string_view Copy(Pool& pool, std::string_view text) {
  PoolText copy(pool, text.size());
  copy.Append(text);
  return copy.view();
}

Json Copy(Pool& pool, Json value) {
  if (value.is_string()) return Json::String(Copy(pool, value.text()));
  if (value.is_literal()) return Json::Literal(Copy(pool, value.literal()));
  if (!value.is_container()) return value;
  if (value.is_array()) {
    Values items(pool, value.items().size());
    for (const Json& item : value.items()) items.Add(Copy(pool, item));
    return Json::Array(items.items());
  }
  std::vector<Json> pairs;
  pairs.reserve(2 * value.members().size());
  for (const auto& [key, inner] : value.members())
    pairs.insert(pairs.end(), {Json::String(Copy(pool, key)), Copy(pool, inner)});
  return Json::Object(pool, pairs);
}

}  // namespace

void SplitOffPerInput(Program& program, const Switches& switches) {
  const bool is_slurped = switches.slurp && !switches.raw_input;
  Filter* const consumer =
      switches.null_input || is_slurped ? FindConsumer(program.filter) : nullptr;
  Filter* const source = consumer != nullptr ? FindSource(consumer->parts[0], is_slurped) : nullptr;
  if (source != nullptr) {
    *source = Filter();
    program.per_input = std::exchange(consumer->parts[0], EachElement());
    Require(!ReadsInputs(*program.per_input));
  } else if (switches.slurp) {
    program.per_input.emplace();
  }
  Require(!ReadsInputs(program.filter));
}

void Collector::BeginBlock(std::size_t input_bytes) {
  for (Pool* const pool : {&kept_, &scratch_}) pool->set_most_bytes(MostForInput(input_bytes));
  results_ = Values(kept_);
}

void Collector::Apply(Json input) {
  if (keeps_all()) return results_.Add(input);
  evaluator_.Run(*program_.per_input, input,
                 [this](Json result) { return results_.Add(Copy(kept_, result)), true; });
  scratch_.Clear();
}

}  // namespace shunt::commands::jq
