#pragma once

#include "interpreter.h"
#include "shunt/config.h"
#include "shunt/session.h"

// Python's callbacks as the library's functions and runtimes. Contexts cross as JSON.

namespace shunt::python {

void BindConfig(nb::module_& module);

decltype(RunOptions::on_output) OutputCallback(CallbackId id);

// Does one of FileAccess's operations, by name. `data` is for "write".
nb::object CallFiles(FileAccess& files, nb::handle operation, nb::handle path, nb::handle data);

}  // namespace shunt::python
