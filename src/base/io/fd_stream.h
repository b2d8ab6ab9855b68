#pragma once

// A descriptor of the host as a Stream.

#include "base/io/stream.h"

namespace shunt {

// Reads a descriptor of the host, which must stay open while the stream lives. It blocks only
// through base/tasks/wait.h, and leaves the descriptor's flags alone.
StreamPtr MakeFdSource(int fd);

}  // namespace shunt
