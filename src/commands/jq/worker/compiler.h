#pragma once

#include <expected>
#include <list>
#include <memory>
#include <string>
#include <vector>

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
  struct Kept {
    std::string key;
    Filter filter;
    std::vector<std::string> missing;  // libjq has looked for these, such as ~/.jq.
  };

  std::list<Kept> recent_;  // The newest first.
};

}  // namespace shunt::commands::jq
