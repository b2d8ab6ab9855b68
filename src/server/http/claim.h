#pragma once

// The server's limits, and each session's share of them.

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "server/http/options.h"

namespace shunt::server::http {

enum class Scarce : std::uint8_t { kConnections, kLines, kBytes };

// What the server, or one session's token, holds now.
class Usage {
 public:
  std::atomic<std::size_t>& operator[](Scarce what) {
    return amounts_[static_cast<std::size_t>(what)];
  }

 private:
  std::array<std::atomic<std::size_t>, 3> amounts_{};
};

// That of each session whose token holds something. Thread-safe.
class SessionUsages {
 public:
  std::shared_ptr<Usage> Of(const std::string& session);

 private:
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<Usage>> usages_;
  std::size_t next_sweep_ = 0;
};

// Some of one scarce thing, held until this is destroyed. One thread uses it at a time.
class Claim {
 public:
  // `session` is null for the operator, who may have all that the server has. The options and
  // `server` must outlive it.
  Claim(Scarce what, const Options& options, Usage& server, std::shared_ptr<Usage> session)
      : what_(what), options_(options), server_(server), session_(std::move(session)) {}
  ~Claim() { Force(0); }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  // Throws a Failure, and stays as it was, if `amount` does not fit beside the other claims. One
  // that is alone always fits, so that nothing is too large for ever.
  void Set(std::size_t amount);
  // For what exists already.
  void Force(std::size_t amount);

  std::size_t amount() const { return amount_; }
  const std::shared_ptr<Usage>& session() const { return session_; }

 private:
  const Scarce what_;
  const Options& options_;
  Usage& server_;
  const std::shared_ptr<Usage> session_;
  std::size_t amount_ = 0;
};

}  // namespace shunt::server::http
