#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/child.h"
#include "runtime/sandbox/protocol.h"

namespace shunt::runtime::sandbox {

inline constexpr int kControlFd = Child::kExtraFd;

// If `succeeded` is false, exits with "cannot ACTION: ERRNO. ADVICE" on stderr.
void Require(bool succeeded, std::string_view action, std::string_view advice = {});
void WriteFile(const char* path, std::string_view text);

// Who the programs are on the host.
struct Identity {
  uid_t user;
  gid_t group;
};

// Moves this process to a mount namespace of its own, and its next child to a PID namespace.
Identity MakeNamespaces();
// Lays out kStage, with room for `memory` bytes.
void MakeStage(std::span<char*> sources, std::uint64_t memory, Identity identity);
// Mounts kStagedView, and leaves its serving to shunt.
void MountView(Identity identity);
// For the first process of the PID namespace.
void MountProc();
void Become(Identity identity);

// Writes the seccomp filter to kFilterFd.
void ExportFilter();

struct Usage {
  bool operator==(const Usage&) const = default;

  std::uint64_t memory = 0;
  std::uint64_t processes = 0;
};

// A page that processes share, as after a fork, counts for each, or is split among them, which is
// slow to find out.
enum class Precision { kUpperBound, kShares };

// Of all the processes in /proc, and of kStage.
Usage MeasureUsage(Precision precision);

int Supervise(std::span<char*> arguments);
int Enter();

}  // namespace shunt::runtime::sandbox
