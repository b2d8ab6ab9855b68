#include <dirent.h>
#include <fcntl.h>

#include <cstdlib>
#include <optional>

#include "base/text/text.h"
#include "runtime/sandbox/worker/worker.h"

namespace shunt::runtime::sandbox {
namespace {

using Fields = std::array<const char*, 3>;

// The sum of some "Name: N kB" lines of a file in /proc, in bytes.
std::optional<std::uint64_t> SumFields(const std::string& path, const Fields& fields) {
  std::array<char, 8192> text{};
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (read(file.get(), text.data(), text.size() - 1) <= 0) return std::nullopt;
  std::uint64_t kilobytes = 0;
  for (const char* field : fields) {
    const char* const line = std::strstr(text.data(), field);
    if (line == nullptr) return std::nullopt;
    kilobytes += std::strtoull(line + std::strlen(field), nullptr, 10);
  }
  return kilobytes << 10;
}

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
    const Fields shares{"\nPss_Anon:", "\nPss_Shmem:", "\nSwapPss:"};
    if (const auto bytes = SumFields(thread + "/smaps_rollup", shares)) return bytes;
  }
  return SumFields(thread + "/status", {"\nRssAnon:", "\nRssShmem:", "\nVmSwap:"});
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
