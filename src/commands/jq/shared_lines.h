#pragma once

// JSON Lines, on several workers. Each runs the filter on a block of whole lines. From the first
// block that does not simply succeed, one worker takes over, so no answer depends on the others.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/processes/workers.h"
#include "commands/jq/job.h"
#include "toolkit/context.h"

namespace shunt::commands::jq {

// What that one must read before the rest of the input.
struct Backlog {
  std::uint64_t blank_lines = 0;  // They stand for those that are done, to keep the lines' numbers.
  std::string text;
  MemoryCharge charge;
};

// Whether the job treats each value of one input alone.
bool MayShareLines(const Job& job);

// None if all is done. `in` must be readable at once.
std::optional<Backlog> ShareLines(Context& ctx, const Job& job, Reader& in,
                                  const std::function<WorkerLease()>& acquire);

}  // namespace shunt::commands::jq
