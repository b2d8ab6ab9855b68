#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "server/http/hosted.h"
#include "server/http/metrics.h"
#include "server/http/options.h"
#include "server/http/state_folder.h"

namespace shunt::server::http {

// A server's workspaces. Thread-safe. Apart from Open(), it throws Failure.
class Registry {
 public:
  explicit Registry(const Options& options) : options_(options) {}

  // Opens those of the state folder and of `-f`. A stored one that fails is left as it is.
  Expected<void> Open(const std::function<void(const std::string&)>& warn);
  void Close();

  WorkspacePtr Create(std::optional<std::string> id, std::string config);
  // Null if there is none.
  WorkspacePtr Find(const std::string& id);
  std::vector<WorkspacePtr> All();
  void Delete(const WorkspacePtr& hosted);

  Metrics& metrics() { return metrics_; }

 private:
  WorkspacePtr Add(WorkspaceRecord record);
  WorkspacePtr Start(WorkspaceRecord record);
  void Publish(const WorkspacePtr& hosted);

  const Options& options_;
  Metrics metrics_;
  std::optional<StateFolder> folder_;
  std::mutex changing_;  // Held to create or delete, which takes too long for `mutex_`.
  std::mutex mutex_;
  std::map<std::string, WorkspacePtr> workspaces_;
};

}  // namespace shunt::server::http
