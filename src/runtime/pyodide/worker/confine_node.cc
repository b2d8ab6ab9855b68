// A Node.js addon. Loading it takes the host away from every thread of the process, for good.

#include <fcntl.h>
#include <unistd.h>

#include "base/processes/worker/filter.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] void* napi_register_module_v1(void* /*env*/,
                                                                        void* exports) {
  fcntl(STDIN_FILENO, F_SETFL, 0);  // Node has made the socket non-blocking.
  shunt::ConfineWorker(shunt::WorkerNeeds::kNodeJs);
  return exports;
}
