#pragma once

#include <string>

#include "runtime/sandbox/layout.h"

namespace shunt::runtime::sandbox {

// What a model should know before it types: its Python, the packages, and the main programs.
std::string Summarize(const Layout& layout);

}  // namespace shunt::runtime::sandbox
