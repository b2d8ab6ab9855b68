#pragma once

#include <string>
#include <string_view>

#include "runtime/monty/protocol.h"

namespace shunt::runtime::monty {

// A program, made ready for Monty.
struct Adapted {
  std::string prelude;  // Loads the stand-ins that the program names. Empty if there are none.
  Globals prelude_globals;
  std::string code;  // With every line where it was.
};

// `file` is the value of __file__, or empty. Fails for a program that Monty would run wrongly.
std::expected<Adapted, Exception> Adapt(std::string_view source, std::string_view file);

}  // namespace shunt::runtime::monty
