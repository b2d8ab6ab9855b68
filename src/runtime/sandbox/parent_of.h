#pragma once

// Looks a process's parent up in the host's /proc.

#include <fcntl.h>
#include <sys/types.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <string>

#include "base/io/unique_fd.h"

namespace shunt::runtime::sandbox {

// Zero if there is no such process.
inline pid_t ParentOf(pid_t process) {
  const std::string path = "/proc/" + std::to_string(process) + "/stat";
  const UniqueFd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 256> text{};
  if (read(file.get(), text.data(), text.size() - 1) <= 0) return 0;
  // "ID (NAME) STATE PARENT", where the name may hold anything.
  const char* const name_end = std::strrchr(text.data(), ')');
  return name_end == nullptr ? 0 : static_cast<pid_t>(std::strtol(name_end + 4, nullptr, 10));
}

}  // namespace shunt::runtime::sandbox
