#pragma once

#include <span>
#include <string>

#include "base/output.h"
#include "command/escapes.h"

namespace shunt {

struct EchoStyle {
  Dialect dialect;
  bool decodes = false;       // Before any -e or -E.
  bool takes_options = true;  // If not, -n is printed like any other word.
};

// Does the work of echo. `words` does not include its name.
void WriteEcho(Output& out, std::span<const std::string> words, EchoStyle style);

}  // namespace shunt
