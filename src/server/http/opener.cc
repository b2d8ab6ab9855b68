#include "server/http/opener.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/unix_time.h"
#include "server/http/tokens.h"
#include "shunt/hosting.h"

namespace shunt::server::http {
namespace {

template <typename T>
T OrRefuse(Expected<T> outcome) {
  if (outcome) return *std::move(outcome);
  if (outcome.error().code == EAGAIN) throw Unavailable(outcome.error().message);
  throw Failure{400, outcome.error().message};
}

Json Describe(const Workspace& workspace) {
  Json mounts = Json::array();
  for (const SessionDescription::Mount& mount : workspace.default_session().Describe().mounts)
    mounts.push_back({{"path", mount.path}, {"writable", mount.writable}});
  return {{"default_session_id", workspace.default_session().id()}, {"mounts", mounts}};
}

}  // namespace

WorkspaceRecord Opener::NewRecord(std::string id, const std::optional<std::string>& config,
                                  std::string directory) const {
  WorkspaceRecord record{.id = std::move(id),
                         .secret = NewSecret(),
                         .config = config,
                         .directory = std::move(directory),
                         .created_at = UnixTime()};
  if (!config || Configure(record).secrets.empty()) return record;
  if (!options_.state_key && store_.is_durable()) {
    throw Failure{400,
                  "secrets are stored sealed, which needs SHUNT_STATE_KEY or SHUNT_TOKEN in the "
                  "server's environment"};
  }
  record.config = sealer_.Seal(*config, record.id);
  record.is_sealed = true;
  return record;
}

std::optional<std::string> Opener::ConfigOf(const WorkspaceRecord& record) const {
  try {
    return record.is_sealed ? sealer_.Open(record.config.value_or(""), record.id) : record.config;
  } catch (const std::runtime_error& error) {
    throw Failure{400, error.what()};
  }
}

WorkspaceConfig Opener::Configure(const WorkspaceRecord& record) const {
  if (const std::optional<std::string> text = ConfigOf(record))
    return OrRefuse(WorkspaceConfig::FromText(*text, record.directory));
  if (!options_.workspace_file) throw Failure{400, "it needs its file, with -f"};
  return OrRefuse(WorkspaceConfig::FromFile(*options_.workspace_file));
}

WorkspacePtr Opener::Open(WorkspaceRecord record, const LeasePtr& lease, bool has_state) const {
  WorkspaceConfig config = Configure(record);
  config.audit_may_hang = false;
  return Host(std::move(record), lease, has_state || store_.is_durable(),
              [&](AuditSink audit, const store::Storage& storage) {
                config.audit = std::move(audit);
                return Hosting::Open(std::move(config), storage);
              });
}

WorkspacePtr Opener::Fork(const HostedWorkspace& original, const std::string& snapshot,
                          WorkspaceRecord record, const LeasePtr& lease) const {
  const std::vector<std::string> snapshots = original.workspace.Snapshots();
  if (!snapshot.empty() && std::ranges::count(snapshots, snapshot) == 0)
    throw Failure{404, fmt::format("there is no snapshot '{}'", snapshot)};
  return Host(std::move(record), lease, store_.is_durable(),
              [&](AuditSink audit, const store::Storage& storage) {
                return Hosting::Fork(original.workspace, snapshot, std::move(audit), storage);
              });
}

// On one machine, a folder may be replaced, as by a new clone. An apply then checks for itself.
void Opener::CheckFolders(const WorkspaceRecord& stored, const WorkspaceRecord& now) const {
  if (store_.membership() == nullptr) return;
  for (const auto& [mount, identity] : now.folders) {
    const auto before = stored.folders.find(mount);
    if (before == stored.folders.end() || before->second == identity) continue;
    throw Failure{409,
                  fmt::format("mount {}: this server's folder is not the one that the workspace "
                              "was made on (POST to its adopt-folders to use it anyway)",
                              mount)};
  }
}

WorkspacePtr Opener::Host(WorkspaceRecord record, const LeasePtr& lease, bool keeps_state,
                          const Start& start) const {
  const auto journal = std::make_shared<Journal>(lease);
  store::Storage storage{"the stored workspace"};
  if (keeps_state) {
    storage.tables = lease->tables();
    storage.commit = std::bind_front(&Journal::Commit, journal);
  }
  const auto audit = [journal, &metrics = metrics_](std::string_view line) {
    metrics.Count(line);
    journal->AddAuditRecord(line);
  };
  const Workspace workspace = OrRefuse(start(audit, storage));

  const WorkspaceRecord stored = record;
  record.description = Describe(workspace);
  record.folders = Hosting::IdentifyFolders(workspace);
  CheckFolders(stored, record);
  const auto hosted = std::make_shared<HostedWorkspace>(
      std::move(record), workspace,
      HostedWorkspace::Setup{store_.catalog(), journal, keeps_state, options_.webhook.has_value()});
  if (hosted->record.description != stored.description ||
      hosted->record.folders != stored.folders) {
    // A new workspace exists from here on, and so must be whole.
    if (keeps_state) OrFail(Hosting::Save(workspace, {}), 500);
    lease->Publish(hosted->record);
  }
  if (!stored.description.is_null()) journal->EndCutOffLines(*store_.Audit(stored.id));
  hosted->Tend();
  return hosted;
}

}  // namespace shunt::server::http
