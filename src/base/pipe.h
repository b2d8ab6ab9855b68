#pragma once

#include "base/stream.h"

namespace shunt {

struct Pipe {
  StreamPtr read_end;
  StreamPtr write_end;
};

// A bounded pipe: a writer blocks while it is full, and gets BrokenPipe once the read end is gone.
Pipe MakePipe();

}  // namespace shunt
