#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>

#include "base/tasks/budget.h"

namespace shunt::runtime::sandbox {

// Holds a command's programs back when they ask the kernel for more memory than the session is
// known to have. Much of what a program maps it never uses, so only a measurement ends the line.
class Growth {
 public:
  Growth();
  ~Growth() { Publish(0); }
  Growth(const Growth&) = delete;
  Growth& operator=(const Growth&) = delete;

  // False if the thread must ask again later.
  bool Grant(pid_t thread, std::size_t bytes);
  // Whether the command's processes are to be measured now. NoteMeasured() must follow.
  bool StartMeasuring(bool is_tick);
  void NoteMeasured();
  // Drops the claims of threads that have had their chance to use them.
  void Tend();

 private:
  struct Claim {
    std::size_t bytes = 0;
    Deadline until;
  };

  void Recount();
  void Publish(std::size_t bytes);

  const std::shared_ptr<Quota> quota_;
  std::map<pid_t, Claim> claims_;  // What each thread got last, and may still be filling.
  std::size_t unmeasured_ = 0;
  std::optional<std::size_t> being_measured_;  // The part of that which the next answer covers.
  bool is_held_back_ = false;
  std::size_t published_ = 0;
};

}  // namespace shunt::runtime::sandbox
