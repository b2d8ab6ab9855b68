#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "base/processes/child.h"
#include "runtime/sandbox/protocol.h"

namespace shunt::runtime::sandbox {

inline constexpr int kControlFd = Child::kExtraFd;

// Ends the process with "cannot ACTION: ERRNO. ADVICE" unless it `succeeded`.
void Require(bool succeeded, std::string_view action, std::string_view advice = {});

// Takes from this process, for good, all that a program must not have. It may then execute only
// what lies in `executable`. Returns the descriptor on which its stopped calls arrive.
UniqueFd Confine(std::span<char* const> executable);
UniqueFd InstallFilter();
// Whether the broker answers the call, and never makes it wait for long.
bool IsAnsweredAtOnce(int call);

// Traces `nursery` and its descendants until shunt hangs up, and then kills them.
void Trace(pid_t nursery);

enum class Precision {
  kUpperBound,  // Pages that processes share count for each of them.
  kShares,      // Exact, but it walks their page tables.
};

// What a process holds beyond the files that it has mapped.
std::uint64_t MemoryOf(pid_t process, Precision precision);

}  // namespace shunt::runtime::sandbox
