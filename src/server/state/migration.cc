#include "server/state/migration.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/scope_exit.h"
#include "server/state/membership.h"

namespace shunt::server {
namespace {

ServerStorePtr OpenUnserved(const std::string& place, const Warn& warn) {
  ServerStorePtr opened = OpenServerStore(place, warn);
  if (Membership* const membership = opened->membership()) {
    membership->Join("", "");
    if (const std::optional<Peer> peer = membership->NextPeer())
      throw std::runtime_error(fmt::format("the server at {} is using the database", peer->url));
  }
  return opened;
}

void CopyAudit(AuditLog& from, Lease& to) {
  constexpr std::uint64_t kStep = 4 << 20;
  const AuditLog::Extent all = from.extent();
  for (std::uint64_t at = all.start; at < all.end; at += kStep) {
    for (const AuditLog::Entry& entry : from.Read({at, std::min(at + kStep, all.end)}))
      to.AddAuditRecord(entry.text, Lease::Urgency::kWithNextCommit);
    to.Commit([](store::TableWriter& /*tables*/) {});
  }
}

void CopyWorkspace(ServerStore& from, ServerStore& to, const std::string& id) {
  const std::optional<ServerStore::Claimed> source = from.Claim(id);
  if (!source) throw std::runtime_error("a server is using it");
  const ScopeExit release([&] { source->lease->Release(); });
  const LeasePtr copy = to.Create(id);
  if (copy == nullptr) throw std::runtime_error("the target has one with this id");
  try {
    copy->Commit([&](store::TableWriter& tables) {
      store::CopyTables(*source->lease->tables(), tables, [](const store::Table&) { return true; });
    });
    CopyAudit(*from.Audit(id), *copy);
    copy->Publish(source->record);
    const std::vector<ListedAsk> asks = from.catalog().AsksOf(id);
    const std::int64_t idle_until = from.catalog().IdleUntil(id);
    copy->ChangeCatalog([&](store::Writer& writer) {
      for (const ListedAsk& ask : asks) Catalog::AddAsk(writer, ask, /*notifies=*/false);
      Catalog::SetIdleUntil(writer, id, idle_until);
    });
  } catch (...) {
    if (copy->is_held()) copy->Remove();
    throw;
  }
  copy->Release();
}

}  // namespace

std::size_t Migrate(const std::string& from, const std::string& to, const Warn& warn) {
  if (!NamesPostgres(from) && !std::filesystem::is_directory(from))
    throw std::runtime_error("FROM is neither a folder nor a URL of PostgreSQL");
  // A workspace that cannot be read must not be left behind unnoticed.
  std::string unreadable;
  const ServerStorePtr source = OpenUnserved(
      from, NamesPostgres(from) ? warn : Warn([&](const std::string& why) { unreadable = why; }));
  if (!unreadable.empty()) throw std::runtime_error(unreadable);
  const ServerStorePtr target = OpenUnserved(to, warn);

  const std::vector<WorkspaceRecord> records = source->catalog().Workspaces({});
  for (const WorkspaceRecord& record : records) {
    if (target->Find(record.id))
      throw std::runtime_error(fmt::format("the target has a workspace '{}' already", record.id));
  }
  for (auto next = records.begin(); next != records.end(); ++next) {
    try {
      CopyWorkspace(*source, *target, next->id);
    } catch (const std::exception& error) {
      for (auto done = records.begin(); done != next; ++done) {
        if (const auto copy = target->Claim(done->id)) copy->lease->Remove();
      }
      throw std::runtime_error(fmt::format("workspace '{}': {}", next->id, error.what()));
    }
  }
  for (const NamedToken& token : source->catalog().Tokens({})) target->catalog().PutToken(token);
  return records.size();
}

}  // namespace shunt::server
