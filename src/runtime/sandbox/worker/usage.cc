#include <dirent.h>

#include <optional>

#include "base/processes/proc_file.h"
#include "base/text/text.h"
#include "runtime/sandbox/worker/worker.h"

namespace shunt::runtime::sandbox {
namespace {

std::vector<std::string> NumberedEntries(const std::string& path) {
  std::vector<std::string> entries;
  DIR* const folder = opendir(path.c_str());
  if (folder == nullptr) return entries;
  while (const dirent* entry = readdir(folder)) {
    if (IsDigit(entry->d_name[0])) entries.push_back(path + '/' + entry->d_name);
  }
  closedir(folder);
  return entries;
}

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
  for (const std::string& thread : NumberedEntries(folder + "/task")) {
    if (const auto bytes = ReadMemory(thread, precision)) return *bytes;
  }
  return 0;
}

}  // namespace shunt::runtime::sandbox
