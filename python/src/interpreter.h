#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "shunt/caller.h"
#include "shunt/error.h"

// Crossing between Python and the library: the GIL, callbacks, errors, fork and exit.

namespace shunt::python {

namespace nb = nanobind;

// Python owns every callback, and the library knows only its number. So the collector sees every
// cycle, and no thread needs the GIL to drop a reference.
using CallbackId = std::int64_t;

// `dispatch(id, *arguments)` runs a callback.
void SetDispatcher(nb::handle dispatch);

// From any thread, without the GIL. `exchange` runs with it, and calls Dispatch(). Python's
// exceptions leave as std::runtime_error.
void WithPython(const std::function<void()>& exchange);
nb::object Dispatch(CallbackId id, const nb::tuple& arguments);

// Where a call into the library comes from, for the callbacks that it causes on other threads: the
// context variables, and the event loop that the call blocks. Make and destroy it with the GIL.
class Origin {
 public:
  explicit Origin(bool blocks);
  ~Origin();
  Origin(const Origin&) = delete;
  Origin& operator=(const Origin&) = delete;

  // For a callback: those two, or None if its call has returned.
  static nb::object OfCaller();
  std::int64_t tag() const { return tag_; }

 private:
  const nb::object context_;
  const nb::object blocked_loop_;
  const std::int64_t tag_;  // Last, since another thread may run while those are made.
};

// Releases the GIL for a scope, in which this thread calls the library.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  ~WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  const Origin origin_{/*blocks=*/true};
  const CallerTagScope tag_{origin_.tag()};
  PyThreadState* state_;
};

template <typename Step>
auto Released(Step step) {
  const WithoutGil released;
  return step();
}

// Runs `close` on another thread, and waits for it up to `patience`. If that is not enough, nothing
// is called back or destroyed from then on.
void CloseForExit(std::function<void()> close, std::chrono::seconds patience);

// Calls `body` on a new daemon thread. Unlike threading.Thread.start(), it does not wait for that.
void StartThread(nb::callable body);

// Lets a callback wait for another thread, and notice without the GIL that its line has stopped.
class Doorbell {
 public:
  void Ring();
  // Returns after a Ring(), after `seconds`, or when the line stops.
  void Wait(double seconds);
  // The same, for a thread that runs no line.
  void Idle(double seconds);

 private:
  std::mutex mutex_;
  std::condition_variable rung_;
  bool is_rung_ = false;
};

// Holds a workspace or session for the process that made it.
class Owner {
 public:
  explicit Owner(std::shared_ptr<void> value);
  Owner(Owner&&) = default;
  // Destroying a session waits for its jobs, whose callbacks need the GIL.
  ~Owner();

  // Throws in the child of a fork, which has neither the threads nor the workers.
  void* Get() const;

 private:
  std::shared_ptr<void> value_;
  int forks_;
};

template <typename T>
class Owned {
 public:
  explicit Owned(T value) : owner_(std::make_shared<T>(std::move(value))) {}
  const T& Get() const { return *static_cast<const T*>(owner_.Get()); }

 private:
  Owner owner_;
};

// The bytes of a `bytes`, or of a `str` as os.fsencode() gives them.
std::string ToBytes(nb::handle text);
// The inverse, so bytes that are not UTF-8 survive the round trip.
nb::str ToText(std::string_view bytes);

inline nb::bytes AsBytes(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }

enum class RaiseAs { kValueError, kOsError };

[[noreturn]] void Raise(const Error& error, RaiseAs kind);

template <typename T>
T OrRaise(Expected<T> outcome, RaiseAs kind = RaiseAs::kValueError) {
  if (!outcome) Raise(outcome.error(), kind);
  if constexpr (!std::is_void_v<T>) return *std::move(outcome);
}

}  // namespace shunt::python
