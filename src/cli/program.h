#pragma once

namespace shunt::cli {

// All of the `shunt` program. The shared library has it too, so that a package can hold the core
// once, for its module and its program.
[[gnu::visibility("default")]] int RunProgram(int argc, char** argv);

}  // namespace shunt::cli
