#pragma once

#include <optional>
#include <vector>

#include "commands/jq/engine/filter.h"

namespace shunt::commands::jq {

// Refers to a callable, which must outlive it.
template <typename Result>
class Callback {
 public:
  template <typename Callable>
  Callback(const Callable& callable)
      : callable_(&callable), call_([](const void* self, Json value) -> Result {
          return (*static_cast<const Callable*>(self))(value);
        }) {}

  Result operator()(Json value) const { return call_(callable_, value); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Json);
};

// Runs a program. Whatever jq takes for an error is left to libjq. One thread uses it at a time.
class Evaluator {
 public:
  // Gets each result, and returns whether it wants more.
  using Sink = Callback<bool>;

  Evaluator(const Program& program, Pool& pool) : pool_(pool), variables_(program.variable_count) {}

  // False if `sink` has stopped it.
  bool Run(const Filter& filter, Json input, Sink sink);

 private:
  // What an update has made of a value.
  struct Outcome {
    bool is_changed = false;
    std::optional<Json> value;  // None if it is deleted.
  };
  using Change = Callback<Outcome>;

  // For a filter that must have exactly one result.
  Json Only(const Filter& filter, Json input);
  template <typename Use>
  bool ForEach(const Filter& filter, Json input, const Use& use);
  bool Iterate(Json container, bool is_optional, Sink sink);
  bool Alternative(const Filter& filter, Json input, Sink sink);
  bool Limit(const Filter& filter, Json input, Sink sink);
  bool BuildObject(std::span<const Filter> rest, Json input, Values& pairs, Sink sink);
  bool Capture(const Pattern& pattern, std::string_view text, Sink sink);
  Json Substitute(const Filter& filter, std::string_view text);

  // These are in updates.cc.
  Json Update(const Filter& filter, Json input);
  Outcome FirstResult(const Filter& filter, Json old);
  Outcome ChangeAt(const Filter& path, Json value, Change change);
  Outcome ChangeKey(Json container, Json key, bool is_optional, Change change);
  Outcome ChangeEach(Json container, bool is_optional, Change change);

  // These are in reduce.cc.
  bool Reduce(const Filter& filter, Json input, Sink sink);
  Json Step(const Filter& step, Json state, std::optional<ObjectDraft>& draft);
  Outcome ChangeBelowFirst(const Filter& path, Json state, Json& first, Change change);

  Pool& pool_;
  std::vector<Json> variables_;
  std::size_t steps_ = 0;
};

}  // namespace shunt::commands::jq
