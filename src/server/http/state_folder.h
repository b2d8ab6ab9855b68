#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "server/http/hosted.h"
#include "server/http/sealer.h"

namespace shunt::server::http {

// `--state DIR`: a folder for each workspace, which counts once it has its record. It throws
// std::exception.
class StateFolder {
 public:
  // Refuses a folder that another server uses.
  StateFolder(const std::string& path, std::optional<std::string> key);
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

  std::string StateFile(const std::string& id) const { return root_ / id / "state.db"; }
  std::string AuditFile(const std::string& id) const { return root_ / id / "audit.jsonl"; }

 private:
  std::filesystem::path RecordFile(const std::string& id) const {
    return root_ / id / "workspace.json";
  }

  const std::filesystem::path root_;
  const Sealer sealer_;
  int lock_ = -1;
};

}  // namespace shunt::server::http
