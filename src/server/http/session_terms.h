#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "store/tables.h"

namespace shunt::server::http {

// When to store a new end for something that ends after being idle. The stored end is a little
// late, so that most uses need not write, and a crash never makes it early. Not thread-safe.
struct IdleClock {
  // Whether `stored_end` has changed.
  bool NoteUse();
  bool has_run_out() const;

  // In milliseconds. A lifetime of 0 has no end.
  std::int64_t lifetime = 0;
  std::int64_t stored_end = 0;
  std::int64_t end = stored_end;
};

// Which tokens of a workspace's sessions are revoked, and when those sessions end. Thread-safe.
class SessionTerms {
 public:
  void Load(store::Tables& tables);
  void WriteChanges(store::TableWriter& tables);

  void SetLifetime(const std::string& id, double seconds);
  double Lifetime(const std::string& id);
  void NoteUse(const std::string& id);
  std::vector<std::string> Expired();

  std::int64_t Generation(const std::string& id);
  void RevokeTokens(const std::string& id);
  // A snapshot can bring a session back, and its tokens must then stay dead.
  void Forget(const std::string& id, bool may_return);

 private:
  struct Terms {
    std::int64_t generation = 0;
    IdleClock clock;
  };

  std::mutex mutex_;
  std::map<std::string, Terms> terms_;  // Most sessions have none.
  std::set<std::string> changed_;
};

}  // namespace shunt::server::http
