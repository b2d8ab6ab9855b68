#pragma once

#include "interpreter.h"
#include "shunt/config.h"
#include "shunt/session.h"

// Python's callbacks as the library's functions and runtimes. Contexts cross as JSON.

namespace shunt::python {

void BindConfig(nb::module_& module);

decltype(RunOptions::on_output) OutputCallback(CallbackId id);

}  // namespace shunt::python
