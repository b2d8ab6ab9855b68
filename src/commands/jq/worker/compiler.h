#pragma once

#include <expected>
#include <list>
#include <memory>
#include <string>

#include "commands/jq/job.h"
#include "commands/jq/worker/value.h"

namespace shunt::commands::jq {

// Compiling takes far longer than a small run, so this keeps the last few filters.
class Compiler {
 public:
  using Filter = std::shared_ptr<jq_state>;

  // On a failure, the cause has been printed and the error is the exit status.
  std::expected<Filter, int> Compile(const Job& job);

 private:
  std::list<std::pair<std::string, Filter>> recent_;  // The newest first.
};

}  // namespace shunt::commands::jq
