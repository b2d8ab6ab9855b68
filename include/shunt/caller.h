#pragma once

#include <cstdint>
#include <functional>

// What a callback can ask about the call that caused it.
//
// Policies, hooks, commands, runtimes, stores, `on_ask` and the audit's sink run on threads of
// shunt's own. When a limit or a cancellation stops the line, a callback has a quarter of a second
// to return. Then the line ends without it: the callback runs on, and its answer is dropped.

namespace [[gnu::visibility("default")]] shunt {

// Whether the line has been stopped, so that the callback should return at once.
bool CallerStopped();

// The tag of the scope in which the line, or other call, was started. 0 if there was none.
std::int64_t CallerTag();

// Tags all that this thread starts, so that callbacks can find what their caller has prepared.
class CallerTagScope {
 public:
  explicit CallerTagScope(std::int64_t tag);
  ~CallerTagScope();
  CallerTagScope(const CallerTagScope&) = delete;
  CallerTagScope& operator=(const CallerTagScope&) = delete;

 private:
  std::int64_t outer_;
};

// For set-up that only a long call needs, and that takes longer than a short line does. `prepare`
// must not throw. It is called at most once, on this thread, when a call in this scope is about to
// wait or to call back, or is still at work on the next tick of the kernel's clock (1 to 4 ms).
class LongCallScope {
 public:
  explicit LongCallScope(std::function<void()> prepare);
  ~LongCallScope();
  LongCallScope(const LongCallScope&) = delete;
  LongCallScope& operator=(const LongCallScope&) = delete;

 private:
  const std::function<void()> prepare_;
  const std::function<void()>* outer_;
};

}  // namespace shunt
