#pragma once

// Where a server keeps its workspaces: in memory, in a folder, or in PostgreSQL with other servers.
// Everything here is thread-safe, and throws std::exception.

#include <memory>
#include <optional>
#include <string>

#include "server/state/audit_log.h"
#include "server/state/catalog.h"
#include "store/tables.h"

namespace shunt::server {

class Membership;

// Another server with the same store.
struct Peer {
  std::string id;
  std::string url;
  std::string key_pin;  // The digest of its TLS key, if it has one.
};

// The sole right to change one workspace. Every change fails once that is gone.
class Lease {
 public:
  enum class Urgency : std::uint8_t {
    kWithNextCommit,
    kNow,     // It outlasts this process.
    kOnDisk,  // It also outlasts the database's.
  };

  virtual ~Lease() = default;

  virtual store::TablesPtr tables() = 0;
  virtual void AddAuditRecord(std::string_view record, Urgency urgency) = 0;
  virtual void Commit(const store::Tables::Body& body) = 0;
  virtual void ChangeCatalog(const std::function<void(store::Writer&)>& body) = 0;
  // A new workspace exists from its first call.
  virtual void Publish(const WorkspaceRecord& record) = 0;
  virtual bool is_held() const = 0;

  virtual void Remove() = 0;
  // The last call.
  virtual void Release() noexcept = 0;
};

using LeasePtr = std::shared_ptr<Lease>;

// The caller sees to it that this process asks for one lease on a workspace at a time.
class ServerStore {
 public:
  struct Found {
    WorkspaceRecord record;
    std::optional<Peer> owner;
  };
  struct Claimed {
    WorkspaceRecord record;
    LeasePtr lease;
  };

  virtual ~ServerStore() = default;

  // False in memory, where a workspace cannot be closed and opened again.
  virtual bool is_durable() const = 0;
  // Null unless other servers can share it.
  virtual Membership* membership() { return nullptr; }
  virtual const Catalog& catalog() const = 0;

  virtual std::optional<Found> Find(const std::string& id) = 0;
  // None if there is no such workspace, or a peer has it.
  virtual std::optional<Claimed> Claim(const std::string& id) = 0;
  // Null if the id is taken.
  virtual LeasePtr Create(const std::string& id) = 0;
  virtual AuditLogPtr Audit(const std::string& id) = 0;
};

using ServerStorePtr = std::unique_ptr<ServerStore>;
using Warn = std::function<void(const std::string&)>;

// `place` is a folder, or what libpq takes. With none, the store is in memory.
ServerStorePtr OpenServerStore(const std::optional<std::string>& place, const Warn& warn);
ServerStorePtr OpenLocalStore(const std::optional<std::string>& folder, const Warn& warn);
ServerStorePtr OpenPostgresStore(const std::string& url, const Warn& warn);
bool NamesPostgres(const std::string& place);

}  // namespace shunt::server
