#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "shell/saved_shell.h"
#include "vfs/ram/ram_tree.h"

// A workspace at one moment, as values that are cheap to copy.

namespace shunt::workspace {

// By the kind and path of the mount, such as "ram /" and "overlay /repo".
using Trees = std::map<std::string, RamTree>;

// By each line's number in its session.
using HistoryImage = CowMap<std::uint64_t, std::string>;

struct SessionImage {
  std::string agent_id;
  std::string profile;
  shell::SavedShell shell;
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
