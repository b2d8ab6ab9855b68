#pragma once

// What the echo builtin and GNU's program share.

#include <span>
#include <string>

#include "base/io/output.h"
#include "toolkit/escapes.h"

namespace shunt {

struct EchoStyle {
  Dialect dialect;
  bool decodes = false;       // Before any -e or -E.
  bool takes_options = true;  // If not, -n is printed like any other word.
  bool only_ascii = false;
};

// Does the work of echo. `words` does not include its name.
void WriteEcho(Output& out, std::span<const std::string> words, EchoStyle style);

}  // namespace shunt
