#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/tasks/clock.h"
#include "server/periodic.h"
#include "server/state/server_store.h"
#include "store/postgres.h"

namespace shunt::server {

// This server's row among those that share a database. Its workspaces' leases last as long as the
// row, which it must keep renewing. If it fails to, it joins again under another id. Thread-safe.
class Membership {
 public:
  Membership(std::string url, store::Postgres& pool, Warn warn)
      : database_url_(std::move(url)), pool_(pool), warn_(std::move(warn)) {}
  ~Membership();
  Membership(const Membership&) = delete;
  Membership& operator=(const Membership&) = delete;

  // `url` is where peers reach this server. With none, they send it nothing. Throws StoreError.
  void Join(std::string url, std::string key_pin);
  // Peers send it no more workspaces.
  void StartLeaving();
  bool is_leaving() const { return is_leaving_; }

  // Throws StoreError while the database cannot be reached.
  std::string id() const;
  // Whether the leases that were taken under this id still hold.
  bool Holds(const std::string& id) const;

  // One that is not leaving, each in turn.
  std::optional<Peer> NextPeer();
  // Throws StoreError.
  bool IsMember(const std::string& id);

 private:
  void Beat();
  void TryBeat();
  void Ask(const std::string& sql, const store::Values& values,
           const store::RowVisitor& visit = {});

  const std::string database_url_;
  store::Postgres& pool_;
  const Warn warn_;
  std::string url_;
  std::string key_pin_;
  std::atomic<bool> is_leaving_{false};
  std::unique_ptr<store::PostgresConnection> connection_;  // A busy pool must not hold up a beat.

  mutable std::mutex mutex_;
  std::string id_;
  Deadline holds_until_;
  Deadline last_beat_;  // When it began.
  std::condition_variable beaten_;
  std::string outage_;
  std::vector<Peer> peers_;
  std::size_t turn_ = 0;

  std::optional<Periodic> heart_;
};

}  // namespace shunt::server
