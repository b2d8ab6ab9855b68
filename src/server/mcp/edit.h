#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "shunt/error.h"

namespace shunt::server::mcp {

inline constexpr std::size_t kLargestFile = std::size_t{64} << 20;

struct Edit {
  std::string old_string;
  std::string new_string;
  bool replace_all = false;
};

struct Edited {
  std::string bytes;
  std::size_t count = 0;
};

// The edit's strings are as `read` shows the file: with LF for CRLF, and \xNN for stray bytes.
// Every byte that the edit does not change is kept.
Expected<Edited> ApplyEdit(std::string_view file, Edit edit);

}  // namespace shunt::server::mcp
