#pragma once

// What a session draws on besides the memory of its data, which MemoryCharge counts.

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/tasks/budget.h"

namespace shunt {

enum class Resource : std::uint8_t {
  // Bytes of stacks, buffers and processes. They count against limits.memory, beyond the few that
  // any session needs.
  kOverhead,
  // Bytes that only make work quicker. They may come to a quarter of limits.memory, on top of it.
  kCaches,
  // The host's descriptors, which all the sessions of the process share.
  kDescriptors,
};

// For one session: half of what the process may have.
std::size_t MostDescriptors();
// Whether so few are in use that some may be held only to save time.
bool HasSpareDescriptors();

// An amount of a resource, held until this is destroyed. It belongs to the session whose task first
// sets it, and counts nothing without a task. One thread uses it at a time.
class Charge {
 public:
  explicit Charge(Resource resource, std::size_t amount = 0) : resource_(resource) { Set(amount); }
  Charge(Charge&& other) noexcept;
  Charge& operator=(Charge other) noexcept;
  ~Charge() { TrySet(0); }

  // False, with the charge as it was, if growing would pass the limit.
  bool TrySet(std::size_t amount);
  // Ends the line in that case.
  void Set(std::size_t amount);
  std::size_t amount() const { return amount_; }

 private:
  void Add(std::size_t amount);
  bool IsOverLimit() const;

  Resource resource_;
  std::shared_ptr<Quota> quota_;
  std::size_t amount_ = 0;
};

}  // namespace shunt
