#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/state/workspace_record.h"

namespace shunt::server {

// `--state DIR`: a folder for each workspace, which counts once it has its record. It throws
// std::exception.
class StateFolder {
 public:
  // Refuses a folder that another server uses.
  explicit StateFolder(const std::string& path);
  ~StateFolder();
  StateFolder(const StateFolder&) = delete;
  StateFolder& operator=(const StateFolder&) = delete;

  std::vector<std::string> Ids() const;
  WorkspaceRecord Read(const std::string& id) const;
  bool Holds(const std::string& id) const;
  // Makes the folder, without what a creation or removal that was cut off has left in it.
  void Prepare(const std::string& id) const;
  void Write(const WorkspaceRecord& record) const;
  void Remove(const std::string& id) const;

  // No id has a dot.
  std::string CatalogFile() const { return root_ / "server.db"; }
  std::string StateFile(const std::string& id) const { return root_ / id / "state.db"; }
  std::string AuditFile(const std::string& id) const { return root_ / id / "audit.jsonl"; }

 private:
  std::filesystem::path RecordFile(const std::string& id) const {
    return root_ / id / "workspace.json";
  }

  const std::filesystem::path root_;
  int lock_ = -1;
};

}  // namespace shunt::server
