// The QuickJS worker. Each job gets a runtime of its own, which is made while the worker is idle.

#include <new>

#include "runtime/quickjs/worker/engine.h"
#include "runtime/workers.h"

int main() {
  std::set_new_handler([] { _exit(shunt::runtime::kWorkerOutOfMemory); });
  shunt::runtime::quickjs::Parent parent;
  while (true) {
    shunt::runtime::quickjs::Engine engine(parent);
    engine.Serve(parent.Receive());
  }
}
