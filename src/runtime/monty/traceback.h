#pragma once

#include <span>
#include <string>
#include <string_view>

#include "runtime/monty/protocol.h"

namespace shunt::runtime::monty {

// A program as its author wrote it.
struct Program {
  std::string name;  // For tracebacks.
  std::string source;
  std::string file{};  // The value of __file__, if it has one.
};

// These two show the frames of `program`. Any other frame must have been removed.
std::string FormatTraceback(const Exception& exception, const Program& program);
// "policy.py:3: KeyError: 'x'".
std::string FormatBriefly(const Exception& exception, const Program& program);

// If the exception may be due to something that Monty lacks, a line that says so and names the
// `alternatives`. Else empty.
std::string HintAtLack(const Exception& exception, std::span<const std::string> alternatives);

}  // namespace shunt::runtime::monty
