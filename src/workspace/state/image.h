#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "vfs/ram/ram_tree.h"

// A workspace at one moment, as values that are cheap to copy.

namespace shunt::workspace {

// By the kind and path of the mount, such as "ram /" and "overlay /repo".
using Trees = std::map<std::string, RamTree>;

struct HistoryImage {
  std::uint64_t first = 0;  // How many lines came before these.
  std::vector<std::string> lines;
};

struct SessionImage {
  std::string agent_id;
  std::string profile;
  std::string shell;  // Empty for a new one.
  HistoryImage history;
};

using SessionImagePtr = std::shared_ptr<const SessionImage>;

struct WorkspaceImage {
  void Put(const std::string& id, SessionImagePtr session) {
    if (sessions.Find(id) != nullptr) sessions.Erase(id);
    if (session != nullptr) sessions.Insert(id, std::move(session));
  }

  Trees trees;
  CowMap<std::string, SessionImagePtr> sessions;  // By id.
};

}  // namespace shunt::workspace
