#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shunt/config.h"

namespace shunt::server::http {

// A workspace's audit records: all of them in a file, or else the latest in memory. A place in the
// log is a count of bytes. Thread-safe.
class AuditLog {
 public:
  struct Page {
    std::vector<std::string> records;
    std::uint64_t next = 0;
    bool has_more = false;
  };

  Expected<void> KeepIn(const std::string& path);
  // Throws if the file cannot be written.
  void Add(std::string_view record);
  // Some records from `place` on, or by default the latest.
  Page Read(std::optional<std::uint64_t> place);

 private:
  std::string path_;
  AuditSink file_;

  std::mutex mutex_;
  std::string latest_;
  std::uint64_t dropped_ = 0;
};

}  // namespace shunt::server::http
