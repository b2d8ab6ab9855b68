#pragma once

#include "interpreter.h"
#include "shunt/file_access.h"

namespace shunt::python {

// `data` is what the operation takes beside the path. _files.py has the other end.
nb::object CallFiles(FileAccess& files, nb::handle operation, nb::handle path, nb::handle data);

}  // namespace shunt::python
