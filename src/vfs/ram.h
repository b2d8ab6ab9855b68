#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "vfs/backend.h"

namespace shunt {

// The bytes that a workspace's RAM mounts hold together. Thread-safe.
class StorageAccount {
 public:
  explicit StorageAccount(std::size_t limit) : limit_(limit) {}

  // Ends the line, and takes nothing, if that would pass the limit.
  void Take(std::size_t bytes);
  // For what exists already.
  void TakeUnchecked(std::size_t bytes) { used_ += bytes; }
  void Give(std::size_t bytes) { used_ -= bytes; }
  std::size_t used() const { return used_; }

  // Tells the mounts' files apart, from each other and from the host's.
  std::uint64_t NewDevice() { return next_device_++; }

 private:
  const std::size_t limit_;
  std::atomic<std::size_t> used_{0};
  std::atomic<std::uint64_t> next_device_{std::uint64_t{1} << 32};
};

class RamBackend : public Backend {
 public:
  // An independent copy, in constant time. All that it holds is charged to `storage`.
  virtual std::shared_ptr<RamBackend> Fork(std::shared_ptr<StorageAccount> storage) = 0;
};

// An empty directory.
std::shared_ptr<RamBackend> MakeRamBackend(std::shared_ptr<StorageAccount> storage);

}  // namespace shunt
