#pragma once

#include "runtime/sandbox/warm/cpython.h"

namespace shunt::runtime::sandbox {

// The `survey` of imports.py.
Object MakeSurveyFunction();

}  // namespace shunt::runtime::sandbox
