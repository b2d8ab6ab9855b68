#pragma once

// A bounded pipe between two tasks. Each end closes with its last owner.

#include "base/io/stream.h"

namespace shunt {

struct Pipe {
  StreamPtr read_end;
  StreamPtr write_end;
};

enum class Handing : bool { kInLargeBlocks, kEarly };

// A writer blocks while it is full, and gets BrokenPipe once the read end is gone.
Pipe MakePipe(Handing handing = Handing::kInLargeBlocks);

}  // namespace shunt
