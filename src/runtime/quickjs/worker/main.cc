// The QuickJS worker. Each job gets a runtime of its own, which is made while the worker is idle.

#include <new>

#include "base/processes/workers.h"
#include "runtime/quickjs/worker/engine.h"

int main() {
  std::set_new_handler([] { _exit(shunt::kWorkerOutOfMemory); });
  shunt::runtime::quickjs::Parent parent;
  while (true) {
    shunt::runtime::quickjs::Engine engine(parent);
    engine.Serve(parent.Receive());
  }
}
