#pragma once

// The files of /dev.

#include "vfs/backend.h"

namespace shunt {

// For /dev: null, zero, full, random, urandom, stdin, stdout, stderr and fd/N. It holds no state,
// and its devices can be written on a read-only mount too.
BackendPtr MakeDevBackend();

// /dev/null, open for reading. All sessions may share it.
Stream& NullInput();

}  // namespace shunt
