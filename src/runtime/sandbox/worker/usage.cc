#include <optional>

#include "base/processes/proc_file.h"
#include "runtime/sandbox/worker/worker.h"

namespace shunt::runtime::sandbox {
namespace {

std::optional<std::uint64_t> ReadMemory(const std::string& thread, Precision precision) {
  if (precision == Precision::kShares) {
    const ProcFile shares(thread + "/smaps_rollup");
    if (const auto bytes = shares.Bytes({"Pss_Anon", "Pss_Shmem", "SwapPss"})) return bytes;
  }
  return ProcFile(thread + "/status").memory();
}

}  // namespace

std::uint64_t MemoryOf(pid_t process, Precision precision) {
  const std::string folder = "/proc/" + std::to_string(process);
  if (const auto bytes = ReadMemory(folder, precision)) return *bytes;
  // Its first thread has ended, and others may go on.
  for (const pid_t thread : ListThreads(process)) {
    if (const auto bytes = ReadMemory(folder + "/task/" + std::to_string(thread), precision))
      return *bytes;
  }
  return 0;
}

}  // namespace shunt::runtime::sandbox
