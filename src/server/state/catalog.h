#pragma once

// What a server must know without opening a workspace. Times are milliseconds since the Unix epoch.

#include <optional>
#include <string>
#include <vector>

#include "server/state/workspace_record.h"
#include "store/database.h"

namespace shunt::server {

// A list is in the order of its keys, and a page of it starts after one of them.
struct PageRequest {
  std::string after;
  std::int64_t limit = INT64_MAX;
};

struct NamedToken {
  std::string id;
  std::string digest;  // Of the token, which is not stored.
  std::string name;
  std::string role;
  std::int64_t created_at = 0;
  std::int64_t expires_at = 0;  // Or 0 for never.
};

struct ListedAsk {
  std::string place;  // Its key, which starts with its time.
  std::string workspace_id;
  std::string json;
  std::int64_t attempts = 0;  // To deliver it to the webhook.
};

struct CatalogReceipt {
  std::string key;
  std::string digest;
  std::int64_t status = 0;
  std::string body;
};

// Thread-safe. It throws StoreError.
class Catalog {
 public:
  explicit Catalog(store::Database& database) : database_(database) {}

  std::vector<WorkspaceRecord> Workspaces(const PageRequest& page) const;
  std::int64_t CountWorkspaces() const;
  // Those that no server of this version has opened.
  std::vector<std::string> UndescribedWorkspaces() const;
  std::vector<std::string> ExpiredWorkspaces() const;  // Some of them.
  // 0 for never.
  std::int64_t IdleUntil(const std::string& id) const;
  static void SetIdleUntil(store::Writer& writer, const std::string& id, std::int64_t time);
  // A number that changes with what the workspace's audit does not record.
  std::optional<std::int64_t> Revision(const std::string& id) const;
  static void Revise(store::Writer& writer, const std::string& id);
  static void Forget(store::Writer& writer, const std::string& id);

  std::vector<ListedAsk> Asks(const PageRequest& page) const;
  std::vector<std::string> AskPlaces() const;
  std::vector<ListedAsk> AsksOf(const std::string& workspace_id) const;
  static void AddAsk(store::Writer& writer, const ListedAsk& ask, bool notifies);
  static void RemoveAsk(store::Writer& writer, const std::string& place);
  // One that is due for the webhook. No other caller gets it before `held_until`.
  std::optional<ListedAsk> TakeDelivery(std::int64_t held_until) const;
  // 0 for never.
  void SetNextDelivery(const ListedAsk& ask, std::int64_t time) const;

  std::vector<NamedToken> Tokens(const PageRequest& page) const;
  std::optional<NamedToken> FindToken(const std::string& id) const;
  void PutToken(const NamedToken& token) const;
  bool RemoveToken(const std::string& id) const;

  std::optional<CatalogReceipt> FindReceipt(const std::string& key) const;
  // It also removes those from before `oldest`.
  void AddReceipt(const CatalogReceipt& receipt, std::int64_t oldest) const;

 private:
  std::vector<std::string> Texts(const std::string& sql, const store::Values& values = {}) const;
  std::vector<ListedAsk> SelectAsks(std::string_view rest, const store::Values& values) const;
  std::vector<NamedToken> SelectTokens(std::string_view rest, const store::Values& values) const;

  store::Database& database_;
};

}  // namespace shunt::server
