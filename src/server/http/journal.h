#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "server/http/receipts.h"
#include "server/state/server_store.h"

namespace shunt::server::http {

// All that an open workspace writes to the store. Once a write has failed, the workspace in memory
// is ahead of the stored one, and is lost: it writes no more, and is opened anew. Thread-safe.
class Journal {
 public:
  explicit Journal(LeasePtr its_lease) : lease(std::move(its_lease)) {}

  // These three throw StoreError.
  void AddAuditRecord(std::string_view record);
  void Commit(const store::Tables::Body& body);
  void ChangeCatalog(const std::function<void(store::Writer&)>& body);

  // Gives a `drop` record to each of the latest lines that has a start and no end.
  void EndCutOffLines(AuditLog& audit);

  void Lose(std::string cause);
  bool is_lost() const { return is_lost_ || !lease->is_held(); }
  // Throws StoreError if it is lost.
  void Check();

  // Whether an audit record waits for a commit.
  bool has_unsaved_record() const { return has_unsaved_record_; }
  // The `start` record of each.
  std::vector<std::string> RunningLines();

  const LeasePtr lease;
  Receipts receipts;
  std::atomic<bool> acts_outside{true};

 private:
  void Write(const std::function<void()>& step);

  std::atomic<bool> is_lost_{false};
  std::atomic<bool> has_unsaved_record_{false};
  std::mutex mutex_;
  std::string cause_;
  std::map<std::string, std::string> running_;  // By line_id.
};

}  // namespace shunt::server::http
