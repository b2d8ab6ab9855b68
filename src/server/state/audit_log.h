#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace shunt::server {

// A workspace's audit records, to read. A record's place is its offset in the log as JSON Lines.
// Thread-safe. It throws std::exception.
class AuditLog {
 public:
  struct Extent {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };
  struct Entry {
    std::uint64_t end() const { return place + text.size() + 1; }

    std::uint64_t place;
    std::string text;
  };

  virtual ~AuditLog() = default;

  virtual Extent extent() = 0;
  // The whole records that start in `range`, oldest first.
  virtual std::vector<Entry> Read(Extent range) = 0;
};

using AuditLogPtr = std::shared_ptr<AuditLog>;

AuditLogPtr ReadAuditFile(std::string path);

// It keeps the latest megabyte or two.
class MemoryAuditLog final : public AuditLog {
 public:
  void Add(std::string_view record);
  Extent extent() override;
  std::vector<Entry> Read(Extent range) override;

 private:
  std::mutex mutex_;
  std::string latest_;
  std::uint64_t dropped_ = 0;
};

}  // namespace shunt::server
