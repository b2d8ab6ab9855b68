#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace shunt {

// The bytes that a workspace's RAM mounts hold together. Thread-safe.
class StorageAccount {
 public:
  explicit StorageAccount(std::size_t limit) : limit_(limit) {}

  std::size_t limit() const { return limit_; }
  std::size_t used() const { return used_; }

  // Tells the mounts' files apart, from each other and from the host's.
  std::uint64_t NewDevice() { return next_device_++; }

 private:
  friend class StorageShare;

  const std::size_t limit_;
  std::atomic<std::size_t> used_{0};
  std::atomic<std::uint64_t> next_device_{std::uint64_t{1} << 32};
};

// What one mount holds of an account, until this is destroyed.
class StorageShare {
 public:
  // `bytes` exist already, so they may pass the limit.
  explicit StorageShare(std::shared_ptr<StorageAccount> account, std::size_t bytes = 0);
  ~StorageShare() { Give(bytes_); }
  StorageShare(const StorageShare&) = delete;
  StorageShare& operator=(const StorageShare&) = delete;

  // Ends the line, and takes nothing, if that would pass the limit.
  void Take(std::size_t bytes);
  void Give(std::size_t bytes);
  std::size_t bytes() const { return bytes_; }
  const StorageAccount& account() const { return *account_; }

 private:
  const std::shared_ptr<StorageAccount> account_;
  std::size_t bytes_;
};

}  // namespace shunt
