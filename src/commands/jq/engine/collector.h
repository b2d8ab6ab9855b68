#pragma once

// For a filter that needs all of the inputs, as with -s or `inputs`.

#include <span>

#include "commands/jq/engine/evaluator.h"
#include "commands/jq/job.h"

namespace shunt::commands::jq {

// Moves into `program.per_input` what the filter does to each input alone, such as the f of
// `[inputs | f]` or of `map(f)` with -s. What is left gets an array of the results.
void SplitOffPerInput(Program& program, const Switches& switches);

// Runs that part, and keeps the results for as long as it lives. One thread uses it at a time.
class Collector {
 public:
  explicit Collector(const Program& program) : program_(program) {}

  // For the values that it is given.
  Pool& pool() { return keeps_all() ? kept_ : scratch_; }
  // `input_bytes` is the size of all input so far, which the pools may grow in proportion to.
  void BeginBlock(std::size_t input_bytes);
  void Apply(Json input);
  // Of this block.
  std::span<const Json> results() const { return results_.items(); }

 private:
  bool keeps_all() const { return program_.per_input->op == Filter::Op::kIdentity; }

  const Program& program_;
  Pool kept_{MostForInput(0)};
  Pool scratch_{MostForInput(0)};
  Evaluator evaluator_{program_, scratch_};
  Values results_{kept_};
};

}  // namespace shunt::commands::jq
