// Preloaded into every worker. It runs once the loader has opened the worker's libraries and before
// main(), which is how a program that we do not build can be denied every file.

#include <unistd.h>

#include <cstdlib>
#include <ctime>

#include "base/processes/child.h"
#include "base/processes/worker/filter.h"

namespace {

[[gnu::constructor]] void Confine() {
  close(shunt::Child::kExtraFd);  // This library's own file.
  if (std::getenv("TZ") != nullptr) tzset();
  shunt::ConfineWorker(shunt::WorkerNeeds::kNothingMore);
}

}  // namespace
