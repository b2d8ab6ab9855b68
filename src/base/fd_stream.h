#pragma once

#include "base/stream.h"

namespace shunt {

// Reads a descriptor of the host, which must stay open while the stream lives. It blocks only
// through base/wait.h, and leaves the descriptor's flags alone.
StreamPtr MakeFdSource(int fd);

}  // namespace shunt
