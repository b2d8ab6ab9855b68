#include "server/state/membership.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/random_id.h"
#include "base/tasks/process_lease.h"

namespace shunt::server {
namespace {

constexpr std::chrono::milliseconds kBeat{500};
constexpr std::chrono::seconds kLease{8};
constexpr std::chrono::seconds kLongestBeatSilence{4};

// A server that was stopped in the middle of a transaction still has that one's locks.
constexpr const char* kRemoveExpired = R"(
WITH gone AS (DELETE FROM replicas WHERE expires_at < clock_timestamp() OR id = ?1 RETURNING id)
SELECT pg_terminate_backend(pid) FROM gone JOIN pg_stat_activity ON application_name = 'shunt ' || id
  WHERE usename = current_user)";

}  // namespace

Membership::~Membership() {
  if (!heart_) return;
  heart_.reset();
  try {
    Ask("DELETE FROM replicas WHERE id = ?1", {id_});
  } catch (const store::StoreError&) {
    // The row expires.
  }
}

void Membership::Join(std::string url, std::string key_pin) {
  url_ = std::move(url);
  key_pin_ = std::move(key_pin);
  is_leaving_ = url_.empty();
  Beat();
  heart_.emplace(kBeat, [this](const std::stop_token& /*stop*/) { TryBeat(); });
}

// With no peer in sight it waits for the next whole beat, which may show a peer that has only just
// joined.
void Membership::StartLeaving() {
  is_leaving_ = true;
  const Deadline now = Clock::now();
  std::unique_lock lock(mutex_);
  beaten_.wait_for(lock, 4 * kBeat,
                   [&] { return !peers_.empty() || !outage_.empty() || last_beat_ > now; });
}

void Membership::Ask(const std::string& sql, const store::Values& values,
                     const store::RowVisitor& visit) {
  std::unique_ptr<store::PostgresConnection> connection = std::move(connection_);
  if (connection == nullptr || !connection->IsSound()) {
    connection = std::make_unique<store::PostgresConnection>(
        database_url_, "shunt heartbeat",
        [](auto silence) { return silence > kLongestBeatSilence; });
    // Waiting for the disk would make the lease depend on how busy that is.
    connection->Execute("SET synchronous_commit = off");
  }
  connection->Send(sql, values);
  store::PostgresConnection::Visit(connection->Finish(), visit);
  connection_ = std::move(connection);
}

void Membership::Beat() {
  const Deadline start = Clock::now();
  const std::int64_t leaving = is_leaving_ ? 1 : 0;
  std::string id = id_;
  std::string given_up;
  bool is_renewed = false;
  if (Holds(id)) {
    Ask("UPDATE replicas SET expires_at = clock_timestamp() + ?2 * interval '1 s', is_leaving = ?3 "
        "WHERE id = ?1 AND expires_at > clock_timestamp() RETURNING id",
        {id, kLease.count(), leaving}, [&](const store::Row& /*row*/) { is_renewed = true; });
  }
  // What has once been seen to lapse never holds again.
  if (!is_renewed || !Holds(id)) {
    std::unique_lock lock(mutex_);
    holds_until_ = {};
    RenewProcessLease(Clock::now());
    lock.unlock();
    if (!id.empty()) warn_("this server's lease has ended, so it lets go of its workspaces");
    given_up = std::exchange(id, RandomHex(8));
    pool_.Rename("shunt " + id);
    Ask("INSERT INTO replicas VALUES (?1, ?2, ?3, ?4, clock_timestamp() + ?5 * interval '1 s')",
        {id, url_, key_pin_, leaving, kLease.count()});
  }
  Ask(kRemoveExpired, {given_up});
  std::vector<Peer> peers;
  Ask("SELECT id, url, key_pin FROM replicas WHERE id <> ?1 AND is_leaving = 0", {id},
      [&](const store::Row& row) { peers.push_back({row.Text(0), row.Text(1), row.Text(2)}); });

  const std::lock_guard lock(mutex_);
  if (id == id_ && Clock::now() >= holds_until_) return;
  id_ = id;
  holds_until_ = start + kLease - kBeat;
  RenewProcessLease(holds_until_);
  peers_ = std::move(peers);
  last_beat_ = start;
  beaten_.notify_all();
}

void Membership::TryBeat() {
  std::string outage;
  try {
    Beat();
  } catch (const std::exception& error) {
    outage = error.what();
  }
  std::unique_lock lock(mutex_);
  const bool has_changed = std::exchange(outage_, outage).empty() != outage.empty();
  lock.unlock();
  pool_.SetOutage(outage);
  if (has_changed) warn_(outage.empty() ? "PostgreSQL answers again" : outage);
}

std::string Membership::id() const {
  const std::lock_guard lock(mutex_);
  if (!outage_.empty()) throw store::StoreError(outage_, /*may_pass=*/true);
  if (Clock::now() >= holds_until_)
    throw store::StoreError("this server's lease has ended", /*may_pass=*/true);
  return id_;
}

bool Membership::Holds(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  return id == id_ && Clock::now() < holds_until_;
}

std::optional<Peer> Membership::NextPeer() {
  const std::lock_guard lock(mutex_);
  return peers_.empty() ? std::nullopt : std::optional(peers_[turn_++ % peers_.size()]);
}

bool Membership::IsMember(const std::string& id) {
  std::unique_lock lock(mutex_);
  if (outage_.empty() && std::ranges::count(peers_, id, &Peer::id) > 0) return true;
  lock.unlock();
  return pool_.QueryInteger("SELECT count(*) FROM replicas WHERE id = ?1", {id}) > 0;
}

}  // namespace shunt::server
