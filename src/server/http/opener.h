#pragma once

#include <string>

#include "server/http/hosted.h"
#include "server/http/metrics.h"
#include "server/http/options.h"
#include "server/http/sealer.h"

namespace shunt::server::http {

// Makes an open workspace from a record and a lease. Thread-safe. It throws Failure and StoreError.
class Opener {
 public:
  Opener(const Options& options, ServerStore& store, Metrics& metrics)
      : options_(options),
        store_(store),
        metrics_(metrics),
        sealer_(options.state_key.value_or(options.token)) {}

  // With a new secret and the present time. No `config` stands for that of `-f`.
  WorkspaceRecord NewRecord(std::string id, const std::optional<std::string>& config,
                            std::string directory) const;
  std::optional<std::string> ConfigOf(const WorkspaceRecord& record) const;
  WorkspaceConfig Configure(const WorkspaceRecord& record) const;

  // `has_state` is for a new one whose tables have been filled.
  WorkspacePtr Open(WorkspaceRecord record, const LeasePtr& lease, bool has_state = false) const;
  WorkspacePtr Fork(const HostedWorkspace& original, const std::string& snapshot,
                    WorkspaceRecord record, const LeasePtr& lease) const;

 private:
  using Start = std::function<Expected<Workspace>(AuditSink, const store::Storage&)>;

  WorkspacePtr Host(WorkspaceRecord record, const LeasePtr& lease, bool keeps_state,
                    const Start& start) const;
  void CheckFolders(const WorkspaceRecord& stored, const WorkspaceRecord& now) const;

  const Options& options_;
  ServerStore& store_;
  Metrics& metrics_;
  const Sealer sealer_;
};

}  // namespace shunt::server::http
