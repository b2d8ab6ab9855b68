#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace shunt::server::http {

// Counts lines for Prometheus. Thread-safe.
class Metrics {
 public:
  void Count(std::string_view audit_record);
  // In the text format, version 0.0.4.
  std::string Text();
  static std::string Gauge(std::string_view name, std::string_view help, std::size_t value);
  static std::string Counter(std::string_view name, std::string_view help, std::size_t value);

 private:
  static constexpr std::array kBounds{0.0001, 0.001, 0.01, 0.1, 1.0, 10.0, 100.0};

  struct Counts {
    std::map<std::string, std::uint64_t> outcomes;
    std::map<std::string, std::uint64_t> refusals;
    std::array<std::uint64_t, kBounds.size()> within{};
    std::uint64_t lines = 0;
    double seconds = 0;
  };

  std::atomic<std::uint64_t> made_connections_{0};
  std::atomic<std::uint64_t> refused_connections_{0};
  std::mutex mutex_;
  std::map<std::string, Counts> by_runtime_;  // The key is escaped.
};

}  // namespace shunt::server::http
