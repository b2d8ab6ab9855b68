#pragma once

#include <nanobind/nanobind.h>

#include <optional>

#include "shunt/caller.h"
#include "shunt/session.h"

namespace shunt::python {

// Python handles a signal only between bytecodes of its main thread. While that thread runs a line
// in the scope of one of these, SIGINT also cancels the line. On other threads it does nothing.
// Make and destroy it with the GIL.
class Interruptible {
 public:
  // Sets `cancel`, unless it is set.
  explicit Interruptible(std::optional<CancelToken>& cancel);
  ~Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

  // Raises what a signal's handler raises.
  void RaiseIfInterrupted();

  static void SetMainThread(unsigned long ident);
  static bool IsMainThread();

 private:
  static void* Watch(void*);
  static void StartWatcher();
  void Catch();

  const CancelToken* cancel_ = nullptr;
  Interruptible* outer_ = nullptr;
  bool is_catching_ = false;
  // To catch the signal takes two system calls, which a line of a few microseconds can do without.
  std::optional<LongCallScope> long_call_;
};

}  // namespace shunt::python
