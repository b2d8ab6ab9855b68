#pragma once

// The "Name: value" files of the host's /proc. Workers use this too, so it is all inline.

#include <dirent.h>
#include <fcntl.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/io/unique_fd.h"
#include "base/text/text.h"

namespace shunt {

// What such a file held at one moment. It has no fields if its process is gone.
class ProcFile {
 public:
  explicit ProcFile(const std::string& path) {
    const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::ignore = read(file.get(), text_.data(), text_.size() - 1);
  }
  static ProcFile StatusOf(pid_t thread) {
    return ProcFile("/proc/" + std::to_string(thread) + "/status");
  }

  std::string_view text() const { return text_.data(); }

  std::optional<std::uint64_t> Number(const std::string& name, int base = 10) const {
    const char* const line = std::strstr(text_.data(), ('\n' + name + ':').c_str());
    if (line == nullptr) return std::nullopt;
    return std::strtoull(line + name.size() + 2, nullptr, base);
  }

  // The sum of some sizes, in bytes.
  std::optional<std::uint64_t> Bytes(std::initializer_list<const char*> names) const {
    std::uint64_t kilobytes = 0;
    for (const char* name : names) {
      const std::optional<std::uint64_t> number = Number(name);
      if (!number) return std::nullopt;
      kilobytes += *number;
    }
    return kilobytes << 10;
  }

  // These two are for `status`. The memory is what no file of the host backs.
  std::optional<std::uint64_t> memory() const { return Bytes({"RssAnon", "RssShmem", "VmSwap"}); }
  bool is_running() const { return std::strstr(text_.data(), "\nState:\tR") != nullptr; }

 private:
  std::array<char, 8192> text_{};
};

// None if they cannot be listed, as when the process is gone.
inline std::vector<pid_t> ListThreads(pid_t process) {
  std::vector<pid_t> threads;
  DIR* const folder = opendir(("/proc/" + std::to_string(process) + "/task").c_str());
  if (folder == nullptr) return threads;
  while (const dirent* entry = readdir(folder)) {
    if (const auto thread = ParseInteger<pid_t>(entry->d_name)) threads.push_back(*thread);
  }
  closedir(folder);
  return threads;
}

}  // namespace shunt
