#pragma once

#include <optional>

#include "base/io/output.h"
#include "commands/jq/engine/evaluator.h"
#include "commands/jq/engine/json_writer.h"
#include "commands/jq/job.h"

namespace shunt::commands::jq {

// Runs a program on values, and prints its results. One thread uses it at a time.
class Printer {
 public:
  // Without `out`, it holds what it prints, up to a few megabytes.
  Printer(const Program& program, const Switches& switches, Output* out);

  // For the values that it is given.
  Pool& pool() { return pool_; }
  // Lets the pool grow in proportion to input of this size.
  void ExpectInput(std::size_t bytes);
  // It clears the pool afterwards.
  void Apply(Json input);

  void PassTo(Output& out);
  // How much it has printed for a value that it has not finished.
  std::uint64_t unfinished_bytes() const { return passed_bytes_ + text_.size() - finished_bytes_; }
  std::optional<bool> last_was_true() const { return last_was_true_; }

 private:
  void Print(Json result);
  void MakeRoom();

  const Program& program_;
  const Switches& on_;
  Output* const out_;
  Pool pool_;
  Pool text_pool_;
  PoolText text_{text_pool_};
  Evaluator evaluator_{program_, pool_};
  const JsonWriter writer_;
  std::uint64_t passed_bytes_ = 0;
  std::uint64_t finished_bytes_ = 0;
  std::optional<bool> last_was_true_;
};

}  // namespace shunt::commands::jq
