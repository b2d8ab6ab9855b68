// The store that many servers share.
#include <fmt/core.h>

#include "server/state/postgres_lease.h"
#include "server/state/postgres_schema.h"

namespace shunt::server {
namespace {

using store::Row;

constexpr std::size_t kMostConnections = 12;

// A server's leases end with its row. Of two claims at once, the later finds the fence changed.
constexpr const char* kTakeLease = R"(
UPDATE workspaces SET owner = ?2, fence = fence + 1
WHERE id = ?1 AND (record IS NULL) = (?3 = 1)
  AND (owner IS NULL OR owner = ?2 OR NOT EXISTS (SELECT FROM replicas WHERE replicas.id = owner))
  AND fence = (SELECT fence FROM workspaces WHERE id = ?1)
RETURNING number, fence, record)";

// This is apart from the claim, whose snapshot may be older than the last owner's last commit.
constexpr const char* kNoteStart = R"(
WITH freed AS (DELETE FROM blobs WHERE workspace = ?1 AND EXISTS (SELECT FROM workspaces
  WHERE number = ?1 AND fence = ?2 FOR NO KEY UPDATE)
  AND NOT EXISTS (SELECT FROM pieces WHERE blob = blobs.id))
UPDATE workspaces SET last_kept_blob = (SELECT coalesce(max(id + 0), 0) FROM blobs WHERE workspace = ?1)
WHERE number = ?1 AND fence = ?2
RETURNING last_kept_blob, (SELECT place + length(audit.record) + 1 FROM audit WHERE workspace = ?1
  ORDER BY place DESC LIMIT 1))";

class AuditTable final : public AuditLog {
 public:
  AuditTable(store::Database& database, std::int64_t workspace)
      : database_(database), workspace_(workspace) {}

  Extent extent() override {
    Extent found;
    database_.Query(
        "SELECT (SELECT min(place) FROM audit WHERE workspace = ?1), place + length(record) + 1 "
        "FROM audit WHERE workspace = ?1 ORDER BY place DESC LIMIT 1",
        {workspace_}, [&](const Row& row) { found = {PlaceIn(row, 0), PlaceIn(row, 1)}; });
    return found;
  }

  std::vector<Entry> Read(Extent range) override {
    std::vector<Entry> entries;
    database_.Query(
        "SELECT place, record FROM audit WHERE workspace = ?1 AND place >= ?2 AND place < ?3 "
        "ORDER BY place",
        {workspace_, static_cast<std::int64_t>(range.start), static_cast<std::int64_t>(range.end)},
        [&](const Row& row) { entries.push_back({PlaceIn(row, 0), row.Text(1)}); });
    return entries;
  }

 private:
  static std::uint64_t PlaceIn(const Row& row, int column) { return row.Integer(column); }

  store::Database& database_;
  const std::int64_t workspace_;
};

class PostgresStore final : public ServerStore {
 public:
  PostgresStore(const std::string& url, const Warn& warn)
      : database_(url, kMostConnections), membership_(url, database_, warn) {
    MigrateSchema(url);
  }

  bool is_durable() const override { return true; }
  Membership* membership() override { return &membership_; }
  const Catalog& catalog() const override { return catalog_; }

  std::optional<Found> Find(const std::string& id) override {
    std::optional<Found> found;
    database_.Query(
        "SELECT record, replicas.id, url, key_pin FROM workspaces LEFT JOIN replicas "
        "ON replicas.id = owner AND owner <> ?2 WHERE workspaces.id = ?1 AND record IS NOT NULL",
        {id, membership_.id()}, [&](const Row& row) {
          found.emplace(WorkspaceRecord::Parse(id, row.Bytes(0)));
          if (!row.Bytes(1).empty()) found->owner = {row.Text(1), row.Text(2), row.Text(3)};
        });
    return found;
  }

  std::optional<Claimed> Claim(const std::string& id) override {
    std::string record;
    LeasePtr lease = Take(id, /*is_unfinished=*/false, record);
    if (lease == nullptr) return std::nullopt;
    return Claimed{WorkspaceRecord::Parse(id, record), std::move(lease)};
  }

  LeasePtr Create(const std::string& id) override {
    if (LeasePtr lease = Insert(id)) return lease;
    // A server may have died while it made one with this id.
    std::string none;
    const LeasePtr unfinished = Take(id, /*is_unfinished=*/true, none);
    if (unfinished == nullptr) return nullptr;
    unfinished->Remove();
    return Insert(id);
  }

  AuditLogPtr Audit(const std::string& id) override {
    return std::make_shared<AuditTable>(
        database_, database_.QueryInteger("SELECT number FROM workspaces WHERE id = ?1", {id}));
  }

 private:
  LeasePtr Insert(const std::string& id) {
    ClaimedRow claimed{id, membership_.id()};
    database_.Query(
        "INSERT INTO workspaces (id, owner) VALUES (?1, ?2) ON CONFLICT DO NOTHING "
        "RETURNING number, fence",
        {id, claimed.owner}, [&](const Row& row) {
          claimed.number = row.Integer(0);
          claimed.fence = row.Integer(1);
        });
    return claimed.fence != 0 ? MakePostgresLease(database_, membership_, claimed) : nullptr;
  }

  LeasePtr Take(const std::string& id, bool is_unfinished, std::string& record) {
    ClaimedRow claimed{id, membership_.id()};
    database_.Query(kTakeLease, {id, claimed.owner, std::int64_t{is_unfinished ? 1 : 0}},
                    [&](const Row& row) {
                      claimed.number = row.Integer(0);
                      claimed.fence = row.Integer(1);
                      record = row.Text(2);
                    });
    if (claimed.fence == 0) return nullptr;
    database_.Query(kNoteStart, {claimed.number, claimed.fence}, [&](const Row& row) {
      claimed.last_kept_blob = row.Integer(0);
      claimed.audit_end = row.Integer(1);
    });
    return MakePostgresLease(database_, membership_, claimed);
  }

  store::Postgres database_;
  Membership membership_;
  const Catalog catalog_{database_};
};

}  // namespace

ServerStorePtr OpenPostgresStore(const std::string& url, const Warn& warn) {
  return std::make_unique<PostgresStore>(url, warn);
}

}  // namespace shunt::server
