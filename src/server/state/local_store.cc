// The store of a server that is alone: a folder, or memory.
#include <fmt/core.h>

#include <map>
#include <set>

#include "server/state/server_store.h"
#include "server/state/state_folder.h"
#include "shunt/config.h"
#include "store/sqlite.h"
#include "store/state_file.h"

namespace shunt::server {
namespace {

constexpr store::Sqlite::Format kCatalogFormat{"server's catalog", 0x73686e73, 1, R"(
CREATE TABLE workspaces (id PRIMARY KEY, record, is_described, idle_until DEFAULT 0,
  revision DEFAULT 0);
CREATE INDEX workspaces_that_expire ON workspaces (idle_until) WHERE idle_until > 0;
CREATE TABLE pending_asks (place PRIMARY KEY, workspace_id, ask, notify_at, attempts);
CREATE INDEX asks_by_workspace ON pending_asks (workspace_id);
CREATE TABLE tokens (id PRIMARY KEY, digest, name, role, created_at, expires_at);
CREATE TABLE server_receipts (key PRIMARY KEY, digest, time, status, body);
CREATE INDEX receipts_by_time ON server_receipts (time);
)"};

void PutRecord(store::Writer& writer, const WorkspaceRecord& record) {
  writer.Run(
      "INSERT INTO workspaces (id, record, is_described) VALUES (?1, ?2, ?3) ON CONFLICT (id) "
      "DO UPDATE SET record = excluded.record, is_described = excluded.is_described",
      {record.id, record.ToJson(), std::int64_t{record.description.is_null() ? 0 : 1}});
}

class LocalStore final : public ServerStore {
 public:
  LocalStore(const std::optional<std::string>& folder, const Warn& warn)
      : folder_(folder ? std::make_unique<StateFolder>(*folder) : nullptr),
        database_(folder_ ? folder_->CatalogFile() : "", kCatalogFormat) {
    if (folder_) FollowFolder(warn);
  }

  bool is_durable() const override { return folder_ != nullptr; }
  const Catalog& catalog() const override { return catalog_; }

  std::optional<Found> Find(const std::string& id) override {
    std::optional<Found> found;
    if (folder_) {
      if (folder_->Holds(id)) found.emplace(folder_->Read(id));
    } else {
      database_.Query(
          "SELECT record FROM workspaces WHERE id = ?1", {id},
          [&](const store::Row& row) { found.emplace(WorkspaceRecord::Parse(id, row.Bytes(0))); });
    }
    return found;
  }

  std::optional<Claimed> Claim(const std::string& id) override {
    std::optional<Found> found = Find(id);
    if (!found) return std::nullopt;
    return Claimed{std::move(found->record), std::make_shared<OwnLease>(*this, id)};
  }

  LeasePtr Create(const std::string& id) override {
    if (folder_ ? folder_->Holds(id) : Find(id).has_value()) return nullptr;
    if (folder_) folder_->Prepare(id);
    return std::make_shared<OwnLease>(*this, id);
  }

  AuditLogPtr Audit(const std::string& id) override {
    return folder_ ? ReadAuditFile(folder_->AuditFile(id)) : MemoryLog(id);
  }

 private:
  // Its files are opened on first use, so that a damaged workspace can still be removed.
  class OwnLease final : public Lease {
   public:
    OwnLease(LocalStore& owner, std::string id) : store_(owner), id_(std::move(id)) {}

    store::TablesPtr tables() override { return OpenFile(); }

    void AddAuditRecord(std::string_view record, Urgency /*urgency*/) override {
      std::unique_lock lock(mutex_);
      RequireHeld();
      if (!audit_) audit_ = store_.OpenAudit(id_);
      lock.unlock();
      audit_(record);
    }

    void Commit(const store::Tables::Body& body) override {
      const std::lock_guard lock(committing_);
      OpenFile()->Change(body);
    }

    void ChangeCatalog(const std::function<void(store::Writer&)>& body) override {
      RequireHeld();
      store_.database_.Transact(body);
    }

    void Publish(const WorkspaceRecord& record) override {
      if (store_.folder_) store_.folder_->Write(record);
      ChangeCatalog([&](store::Writer& writer) { PutRecord(writer, record); });
    }

    bool is_held() const override { return is_held_; }

    void Remove() override {
      Release();
      if (store_.folder_) store_.folder_->Remove(id_);
      store_.database_.Transact([&](store::Writer& writer) { Catalog::Forget(writer, id_); });
      const std::lock_guard lock(store_.mutex_);
      store_.logs_.erase(id_);
    }

    void Release() noexcept override {
      const std::scoped_lock lock(committing_, mutex_);
      // In memory, a fork may still read from it.
      if (is_held_.exchange(false) && file_ != nullptr && store_.folder_) file_->Close();
    }

   private:
    std::shared_ptr<store::StateFile> OpenFile() {
      const std::lock_guard lock(mutex_);
      RequireHeld();
      if (file_ == nullptr) {
        file_ = store::StateFile::Open(store_.folder_ ? store_.folder_->StateFile(id_) : "",
                                       store::StateFile::Reading::kWhenNeeded);
      }
      return file_;
    }

    void RequireHeld() const {
      if (!is_held_) throw store::StoreError("the workspace is closed", /*may_pass=*/true);
    }

    LocalStore& store_;
    const std::string id_;
    std::atomic<bool> is_held_{true};
    std::mutex committing_;
    std::mutex mutex_;
    std::shared_ptr<store::StateFile> file_;
    AuditSink audit_;
  };

  // The folders decide what exists, so that one can be copied in or taken away.
  void FollowFolder(const Warn& warn) {
    std::set<std::string> listed;
    database_.Query("SELECT id FROM workspaces", {},
                    [&](const store::Row& row) { listed.insert(row.Text(0)); });
    database_.Transact([&](store::Writer& writer) {
      for (const std::string& id : folder_->Ids()) {
        if (listed.erase(id) > 0) continue;
        try {
          WorkspaceRecord record = folder_->Read(id);
          record.description = nullptr;
          PutRecord(writer, record);
        } catch (const std::exception& error) {
          warn(fmt::format("workspace '{}' is not served, and its folder is left alone: {}", id,
                           error.what()));
        }
      }
      for (const std::string& id : listed) Catalog::Forget(writer, id);
    });
  }

  std::shared_ptr<MemoryAuditLog> MemoryLog(const std::string& id) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<MemoryAuditLog>& log = logs_[id];
    if (log == nullptr) log = std::make_shared<MemoryAuditLog>();
    return log;
  }

  AuditSink OpenAudit(const std::string& id) {
    if (!folder_) return [log = MemoryLog(id)](std::string_view record) { log->Add(record); };
    Expected<AuditSink> file = OpenAuditFile(folder_->AuditFile(id));
    if (!file) throw store::StoreError(file.error().message);
    return *std::move(file);
  }

  const std::unique_ptr<StateFolder> folder_;
  store::Sqlite database_;
  const Catalog catalog_{database_};
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<MemoryAuditLog>> logs_;
};

}  // namespace

ServerStorePtr OpenLocalStore(const std::optional<std::string>& folder, const Warn& warn) {
  try {
    return std::make_unique<LocalStore>(folder, warn);
  } catch (const store::StoreError& error) {
    throw store::StoreError(fmt::format("{}/server.db: {}", folder.value_or(""), error.what()));
  }
}

}  // namespace shunt::server
