#include "server/http/registry.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/http/exchange.h"
#include "server/http/tokens.h"

namespace shunt::server::http {
namespace {

constexpr const char* kDefaultId = "default";

// An id is a folder's name, a part of a token and a segment of a path.
bool IsId(std::string_view text) {
  constexpr std::size_t kLongest = 64;
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_';
  };
  return !text.empty() && text.size() <= kLongest && std::ranges::all_of(text, is_allowed);
}

// What went wrong, if anything.
std::optional<std::string> Attempt(const std::function<void()>& action) {
  try {
    action();
    return std::nullopt;
  } catch (const Failure& failure) {
    return failure.detail;
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

Expected<void> Registry::Open(const std::function<void(const std::string&)>& warn) {
  const std::optional<std::string> failure = Attempt([&] {
    if (options_.state_folder) folder_.emplace(*options_.state_folder, options_.state_key);
    if (options_.workspace_file && folder_ && folder_->Holds(kDefaultId)) {
      WorkspaceRecord record = folder_->Read(kDefaultId);
      if (record.config)
        throw Failure{409, "the state folder has a workspace 'default' that is not from -f"};
      Publish(Start(record));
    } else if (options_.workspace_file) {
      Add({.id = kDefaultId});
    }
    for (const std::string& id : folder_ ? folder_->Ids() : std::vector<std::string>()) {
      if (Find(id) != nullptr) continue;
      const std::optional<std::string> why = Attempt([&] { Publish(Start(folder_->Read(id))); });
      if (why)
        warn(fmt::format("workspace '{}' is not served, and its folder is left alone: {}", id,
                         *why));
    }
  });
  if (failure) return std::unexpected(Error{*failure});
  return {};
}

void Registry::Close() {
  const std::lock_guard lock(changing_);
  for (const WorkspacePtr& hosted : All()) hosted->workspace.Close();
}

WorkspacePtr Registry::Create(std::optional<std::string> id, std::string config) {
  if (!id) id = NewSecret().substr(0, 12);
  if (!IsId(*id)) throw Failure{400, "an id has 1 to 64 letters, digits, '-' and '_'"};
  const std::lock_guard lock(changing_);
  if (Find(*id) != nullptr || (folder_ && folder_->Holds(*id))) {
    throw Failure{409, fmt::format("there is a workspace '{}' already", *id)};
  }
  return Add({.id = *id, .config = std::move(config)});
}

WorkspacePtr Registry::Add(WorkspaceRecord record) {
  record.secret = NewSecret();
  record.directory = std::filesystem::current_path();
  record.created_at =
      std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  if (folder_) folder_->Prepare(record.id);
  try {
    WorkspacePtr hosted = Start(record);
    if (folder_) folder_->Write(hosted->record);
    Publish(hosted);
    return hosted;
  } catch (...) {
    if (folder_) folder_->Remove(record.id);
    throw;
  }
}

WorkspacePtr Registry::Start(WorkspaceRecord record) {
  const auto checked = []<typename T>(Expected<T> outcome) {
    if (!outcome) throw Failure{400, outcome.error().message};
    return *std::move(outcome);
  };
  if (!record.config && !options_.workspace_file) throw Failure{400, "it needs its file, with -f"};
  WorkspaceConfig config =
      checked(record.config ? WorkspaceConfig::FromText(*record.config, record.directory)
                            : WorkspaceConfig::FromFile(*options_.workspace_file));
  record.has_secrets = !config.secrets.empty();
  if (record.has_secrets && record.config && folder_ && !options_.state_key)
    throw Failure{400,
                  "secrets are stored sealed, which needs SHUNT_STATE_KEY or SHUNT_TOKEN in the "
                  "server's environment"};
  const auto log = std::make_shared<AuditLog>();
  if (folder_) {
    config.state = folder_->StateFile(record.id);
    OrFail(log->KeepIn(folder_->AuditFile(record.id)), 500);
  }
  config.audit_may_hang = false;
  config.audit = [this, log](std::string_view line) {
    metrics_.Count(line);
    log->Add(line);
  };
  return std::make_shared<HostedWorkspace>(std::move(record),
                                           checked(Workspace::Create(std::move(config))), log);
}

void Registry::Publish(const WorkspacePtr& hosted) {
  const std::lock_guard lock(mutex_);
  workspaces_.emplace(hosted->record.id, hosted);
}

WorkspacePtr Registry::Find(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = workspaces_.find(id);
  return found == workspaces_.end() ? nullptr : found->second;
}

std::vector<WorkspacePtr> Registry::All() {
  const std::lock_guard lock(mutex_);
  std::vector<WorkspacePtr> all;
  for (const auto& [id, hosted] : workspaces_) all.push_back(hosted);
  return all;
}

void Registry::Delete(const WorkspacePtr& hosted) {
  const std::lock_guard changing(changing_);
  if (Find(hosted->record.id) != hosted) return;
  {
    const std::lock_guard lock(mutex_);
    workspaces_.erase(hosted->record.id);
  }
  hosted->workspace.Close();
  if (folder_) folder_->Remove(hosted->record.id);
}

}  // namespace shunt::server::http
