#include "server/state/postgres_lease.h"

namespace shunt::server {
namespace {

using store::TableWriter;
using store::Writer;

// Checks the lease ahead of the first statement, so that an empty transaction costs nothing.
class FencedWriter final : public Writer {
 public:
  FencedWriter(Writer& writer, const ClaimedRow& row, bool may_lag)
      : writer_(writer), row_(row), may_lag_(may_lag) {}

  void Run(const std::string& sql, const store::Values& values) override {
    if (!std::exchange(has_begun_, true)) {
      writer_.Run("SELECT check_lease(?1, ?2, ?3)",
                  {row_.number, row_.fence, std::int64_t{may_lag_ ? 1 : 0}});
    }
    writer_.Run(sql, values);
  }

 private:
  Writer& writer_;
  const ClaimedRow& row_;
  const bool may_lag_;
  bool has_begun_ = false;
};

class PostgresLease final : public Lease {
 public:
  PostgresLease(store::Database& database, const Membership& membership, ClaimedRow row)
      : database_(database),
        membership_(membership),
        row_(std::move(row)),
        tables_(std::make_shared<store::Tables>(database, row_.number, row_.last_kept_blob)),
        audit_end_(row_.audit_end) {}

  store::TablesPtr tables() override { return tables_; }

  void AddAuditRecord(std::string_view record, Urgency urgency) override {
    std::unique_lock lock(queue_mutex_);
    queue_.emplace_back(record);
    const std::uint64_t number = ++queued_;
    needs_disk_ |= urgency == Urgency::kOnDisk;
    lock.unlock();
    if (urgency == Urgency::kWithNextCommit) return;
    // Records that come while one is being written go together.
    const std::lock_guard committing(committing_);
    if (written_ < number) Transact([](Writer& /*writer*/) {}, /*is_only_audit=*/true);
  }

  void Commit(const store::Tables::Body& body) override {
    ChangeCatalog([&](Writer& writer) {
      TableWriter tables(writer, row_.number);
      body(tables);
      has_changed_state_ |= tables.has_changed_state();
    });
  }

  void ChangeCatalog(const std::function<void(Writer&)>& body) override {
    const std::lock_guard committing(committing_);
    Transact(body);
  }

  void Publish(const WorkspaceRecord& record) override {
    ChangeCatalog([&](Writer& writer) {
      writer.Run(
          "UPDATE workspaces SET record = ?2, is_described = ?3 WHERE number = ?1",
          {row_.number, record.ToJson(), std::int64_t{record.description.is_null() ? 0 : 1}});
    });
  }

  bool is_held() const override { return !has_ended_ && membership_.Holds(row_.owner); }

  void Remove() override {
    ChangeCatalog([&](Writer& writer) {
      TableWriter(writer, row_.number).EraseAll();
      writer.Run("DELETE FROM audit WHERE workspace = ?1", {row_.number});
      Catalog::Forget(writer, row_.id);
    });
    has_ended_ = true;
  }

  void Release() noexcept override {
    const std::lock_guard committing(committing_);
    try {
      if (is_held()) {
        Transact([&](Writer& writer) {
          if (has_changed_state_ && row_.last_kept_blob > 0)
            TableWriter(writer, row_.number).EraseUnusedBlobs();
        });
      }
      has_ended_ = true;
      database_.Query("UPDATE workspaces SET owner = NULL WHERE number = ?1 AND fence = ?2",
                      {row_.number, row_.fence});
    } catch (const std::exception&) {
      has_ended_ = true;  // Peers go on sending its requests here, where it is claimed anew.
    }
  }

 private:
  // After a failure nobody knows what is stored, so the lease ends.
  void Transact(const std::function<void(Writer&)>& body, bool is_only_audit = false) {
    if (!is_held())
      throw store::StoreError("this server's lease on the workspace has ended", /*may_pass=*/true);
    std::unique_lock lock(queue_mutex_);
    const std::vector<std::string> records = std::exchange(queue_, {});
    const bool may_lag = !std::exchange(needs_disk_, false) && is_only_audit;
    lock.unlock();
    try {
      database_.Transact([&](Writer& unchecked) {
        FencedWriter writer(unchecked, row_, may_lag);
        for (const std::string& record : records) {
          writer.Run("INSERT INTO audit VALUES (?1, ?2, ?3)", {row_.number, audit_end_, record});
          audit_end_ += std::ssize(record) + 1;
        }
        body(writer);
      });
    } catch (...) {
      has_ended_ = true;
      throw;
    }
    written_ += records.size();
  }

  store::Database& database_;
  const Membership& membership_;
  const ClaimedRow row_;
  const store::TablesPtr tables_;
  std::atomic<bool> has_ended_{false};

  std::mutex committing_;
  std::int64_t audit_end_;
  std::uint64_t written_ = 0;
  bool has_changed_state_ = false;

  std::mutex queue_mutex_;
  std::vector<std::string> queue_;
  std::uint64_t queued_ = 0;
  bool needs_disk_ = false;
};

}  // namespace

LeasePtr MakePostgresLease(store::Database& database, const Membership& membership,
                           ClaimedRow row) {
  return std::make_shared<PostgresLease>(database, membership, std::move(row));
}

}  // namespace shunt::server
