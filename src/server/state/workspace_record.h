#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "server/json.h"

namespace shunt::server {

// An id is a folder's name, a part of a token and a segment of a path.
bool IsWorkspaceId(std::string_view text);

// What a server keeps of a workspace beside its state. As JSON, it is `workspace.json`.
struct WorkspaceRecord {
  // Throws std::exception.
  static WorkspaceRecord Parse(std::string id, std::string_view json);
  std::string ToJson() const;

  std::string id;
  std::string secret;                 // Signs its sessions' tokens.
  std::optional<std::string> config;  // None for that of `-f`.
  bool is_sealed = false;             // The config has secrets, and so is encrypted.
  std::string directory;              // Where the config's relative paths start.
  double created_at = 0;
  double idle_lifetime = 0;  // Seconds, or 0 for ever.
  std::string origin;        // Identifies the request that made it, if that had an Idempotency-Key.
  // These two are as it was last opened.
  Json description;
  std::map<std::string, std::string> folders;
};

}  // namespace shunt::server
