#include "server/state/catalog.h"

#include <fmt/core.h>

#include "base/unix_time.h"

namespace shunt::server {

using store::Row;

std::vector<std::string> Catalog::Texts(const std::string& sql, const store::Values& values) const {
  std::vector<std::string> texts;
  database_.Query(sql, values, [&](const Row& row) { texts.push_back(row.Text(0)); });
  return texts;
}

std::vector<WorkspaceRecord> Catalog::Workspaces(const PageRequest& page) const {
  std::vector<WorkspaceRecord> records;
  database_.Query(
      "SELECT id, record FROM workspaces WHERE id > ?1 AND record IS NOT NULL ORDER BY id LIMIT ?2",
      {page.after, page.limit}, [&](const Row& row) {
        records.push_back(WorkspaceRecord::Parse(row.Text(0), row.Bytes(1)));
      });
  return records;
}

std::int64_t Catalog::CountWorkspaces() const {
  return database_.QueryInteger("SELECT count(*) FROM workspaces WHERE record IS NOT NULL");
}

std::vector<std::string> Catalog::UndescribedWorkspaces() const {
  return Texts("SELECT id FROM workspaces WHERE is_described = 0 AND record IS NOT NULL");
}

std::vector<std::string> Catalog::ExpiredWorkspaces() const {
  return Texts("SELECT id FROM workspaces WHERE idle_until > 0 AND idle_until < ?1 LIMIT 1000",
               {UnixMilliseconds()});
}

std::int64_t Catalog::IdleUntil(const std::string& id) const {
  return database_.QueryInteger("SELECT idle_until FROM workspaces WHERE id = ?1", {id});
}

void Catalog::SetIdleUntil(store::Writer& writer, const std::string& id, std::int64_t time) {
  writer.Run("UPDATE workspaces SET idle_until = ?2 WHERE id = ?1", {id, time});
}

std::optional<std::int64_t> Catalog::Revision(const std::string& id) const {
  std::optional<std::int64_t> revision;
  database_.Query("SELECT revision FROM workspaces WHERE id = ?1 AND record IS NOT NULL", {id},
                  [&](const Row& row) { revision = row.Integer(0); });
  return revision;
}

void Catalog::Revise(store::Writer& writer, const std::string& id) {
  writer.Run("UPDATE workspaces SET revision = revision + 1 WHERE id = ?1", {id});
}

void Catalog::Forget(store::Writer& writer, const std::string& id) {
  writer.Run("DELETE FROM pending_asks WHERE workspace_id = ?1", {id});
  writer.Run("DELETE FROM workspaces WHERE id = ?1", {id});
}

std::vector<ListedAsk> Catalog::SelectAsks(std::string_view rest,
                                           const store::Values& values) const {
  std::vector<ListedAsk> asks;
  database_.Query(
      fmt::format("SELECT place, workspace_id, ask, attempts FROM pending_asks {}", rest), values,
      [&](const Row& row) {
        asks.push_back({row.Text(0), row.Text(1), row.Text(2), row.Integer(3)});
      });
  return asks;
}

std::vector<ListedAsk> Catalog::Asks(const PageRequest& page) const {
  return SelectAsks("WHERE place > ?1 ORDER BY place LIMIT ?2", {page.after, page.limit});
}

std::vector<std::string> Catalog::AskPlaces() const {
  return Texts("SELECT place FROM pending_asks ORDER BY place");
}

std::vector<ListedAsk> Catalog::AsksOf(const std::string& workspace_id) const {
  return SelectAsks("WHERE workspace_id = ?1", {workspace_id});
}

void Catalog::AddAsk(store::Writer& writer, const ListedAsk& ask, bool notifies) {
  writer.Run("INSERT INTO pending_asks VALUES (?1, ?2, ?3, ?4, 0) ON CONFLICT DO NOTHING",
             {ask.place, ask.workspace_id, ask.json, std::int64_t{notifies ? 1 : 0}});
}

void Catalog::RemoveAsk(store::Writer& writer, const std::string& place) {
  writer.Run("DELETE FROM pending_asks WHERE place = ?1", {place});
}

std::optional<ListedAsk> Catalog::TakeDelivery(std::int64_t held_until) const {
  for (ListedAsk& ask :
       SelectAsks("WHERE notify_at > 0 AND notify_at <= ?1 ORDER BY notify_at, place LIMIT 4",
                  {UnixMilliseconds()})) {
    const std::int64_t attempts = database_.QueryInteger(
        "UPDATE pending_asks SET notify_at = ?3, attempts = attempts + 1 "
        "WHERE place = ?1 AND attempts = ?2 RETURNING attempts",
        {ask.place, ask.attempts, held_until});
    if (attempts == ++ask.attempts) return std::move(ask);
  }
  return std::nullopt;
}

void Catalog::SetNextDelivery(const ListedAsk& ask, std::int64_t time) const {
  database_.Query("UPDATE pending_asks SET notify_at = ?2 WHERE place = ?1", {ask.place, time});
}

std::vector<NamedToken> Catalog::SelectTokens(std::string_view rest,
                                              const store::Values& values) const {
  std::vector<NamedToken> tokens;
  database_.Query(
      fmt::format("SELECT id, digest, name, role, created_at, expires_at FROM tokens {}", rest),
      values, [&](const Row& row) {
        tokens.push_back(
            {row.Text(0), row.Text(1), row.Text(2), row.Text(3), row.Integer(4), row.Integer(5)});
      });
  return tokens;
}

std::vector<NamedToken> Catalog::Tokens(const PageRequest& page) const {
  return SelectTokens("WHERE id > ?1 ORDER BY id LIMIT ?2", {page.after, page.limit});
}

std::optional<NamedToken> Catalog::FindToken(const std::string& id) const {
  std::vector<NamedToken> found = SelectTokens("WHERE id = ?1", {id});
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

void Catalog::PutToken(const NamedToken& token) const {
  database_.Transact([&](store::Writer& writer) {
    writer.Run("DELETE FROM tokens WHERE id = ?1", {token.id});
    writer.Run(
        "INSERT INTO tokens VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        {token.id, token.digest, token.name, token.role, token.created_at, token.expires_at});
  });
}

bool Catalog::RemoveToken(const std::string& id) const {
  return !Texts("DELETE FROM tokens WHERE id = ?1 RETURNING id", {id}).empty();
}

std::optional<CatalogReceipt> Catalog::FindReceipt(const std::string& key) const {
  std::optional<CatalogReceipt> found;
  database_.Query("SELECT digest, status, body FROM server_receipts WHERE key = ?1", {key},
                  [&](const Row& row) { found = {key, row.Text(0), row.Integer(1), row.Text(2)}; });
  return found;
}

void Catalog::AddReceipt(const CatalogReceipt& receipt, std::int64_t oldest) const {
  database_.Transact([&](store::Writer& writer) {
    writer.Run("DELETE FROM server_receipts WHERE time < ?1", {oldest});
    writer.Run("INSERT INTO server_receipts VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO NOTHING",
               {receipt.key, receipt.digest, UnixMilliseconds(), receipt.status, receipt.body});
  });
}

}  // namespace shunt::server
