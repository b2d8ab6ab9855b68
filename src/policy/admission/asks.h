#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/tasks/host_call.h"
#include "policy/admission/listener.h"
#include "shunt/profile.h"
#include "shunt/results.h"

namespace shunt::policy {

// A workspace's asks, and the answers that are still to be used. Thread-safe.
class AskLedger {
 public:
  struct Entry {
    PendingAsk ask;
    std::optional<AskAnswer> answer;
    std::uint64_t order = 0;
  };

  enum class Use : std::uint8_t {
    kAssume,  // Takes every ask as approved.
    kLook,    // Changes nothing, and asks nobody.
    kCheck,   // Raises what is not yet approved.
    kSpend,   // Also uses up the approvals, if all are there.
  };

  explicit AskLedger(AskFunction on_ask) : on_ask_(std::move(on_ask)) {}

  // Nothing if each of `asks` is approved for `subject`, whose id, reason and policy are empty.
  // Otherwise the first that is pending, or that the host has denied. `listener` may be null.
  std::optional<Refusal> Settle(std::span<const Refusal> asks, const PendingAsk& subject, Use use,
                                AuditListener* listener);

  std::vector<PendingAsk> Pending() const;
  // False if no such ask is pending.
  bool Answer(std::string_view id, AskAnswer answer);
  void Forget(const std::string& session_id);

  // For the state file: all entries, oldest first, and a number that changes whenever they do.
  std::vector<Entry> Entries() const;
  std::uint64_t version() const { return version_; }
  void Load(std::vector<Entry> entries);

 private:
  Entry* Find(const PendingAsk& ask);
  Entry& Raise(PendingAsk ask);
  void Erase(const Entry& entry);
  void Consult(const PendingAsk& ask, AuditListener* listener);

  const HostFunction<std::optional<AskAnswer>, PendingAsk> on_ask_;
  mutable std::mutex mutex_;
  std::map<std::string, std::vector<Entry>> by_session_;
  std::atomic<std::uint64_t> version_{0};
};

}  // namespace shunt::policy
