#pragma once

#include "runtime/monty/layout.h"
#include "runtime/monty/outline.h"
#include "runtime/runtime.h"

namespace shunt::runtime::monty {

// Looks for what Monty has, but does otherwise than CPython. It knows no types, so it errs towards
// finding something.
Misfit FindDifference(const Tokens& tokens, const Outline& outline, const Layout& layout);

}  // namespace shunt::runtime::monty
