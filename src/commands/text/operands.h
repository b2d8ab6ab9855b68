#pragma once

#include <span>
#include <string>
#include <string_view>

#include "toolkit/context.h"

// For tools that take a fixed number of files, and cannot go on without one of them.

namespace shunt::commands {

// "-" is stdin.
StreamPtr OpenOrDie(Context& ctx, std::string_view path);
[[noreturn]] void DieOfFile(std::string_view path, const Error& error);

void RequireOperands(std::span<const std::string> operands, std::size_t least, std::size_t most);

// Calls `read`, and words its failure as that of the file `path`.
template <typename Read>
auto ReadOrDie(std::string_view path, const Read& read) {
  try {
    return read();
  } catch (const StreamError& failure) {
    if (failure.direction != StreamError::Direction::kRead) throw;
    DieOfFile(path, failure.error);
  }
}

}  // namespace shunt::commands
