#pragma once

// What shunt's own server needs of a workspace. It is not for other programs, and may change.

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "shunt/workspace.h"

namespace shunt {

namespace store {
struct Storage;
class TableWriter;
}  // namespace store

// Thread-safe. An error with the code EAGAIN may pass by itself.
class Hosting {
 public:
  // With no tables in `storage`, nothing is kept. Otherwise lines are kept only by Save().
  static Expected<Workspace> Open(WorkspaceConfig config, const store::Storage& storage);
  static Expected<Workspace> Fork(const Workspace& original, const std::string& snapshot,
                                  AuditSink audit, const store::Storage& storage);

  // Stores what finished lines have done. `also` writes in the same transaction.
  static Expected<void> Save(const Workspace& workspace,
                             const std::function<void(store::TableWriter&)>& also);
  // Writes all of its state to empty tables.
  static Expected<void> CopyTo(const Workspace& workspace, store::TableWriter& tables);

  // Ends every line and job, and lets no more start.
  static void Interrupt(const Workspace& workspace);
  // Whether closing it and opening it again would lose nothing. No line may start meanwhile.
  static bool IsIdle(const Workspace& workspace);
  // Whether a line can have effects that are not in its state, as on a disk mount or the network.
  static bool ActsOutside(const Workspace& workspace);
  // A number that changes whenever its asks do.
  static std::uint64_t AsksVersion(const Workspace& workspace);
  // What tells each mounted folder of the host from any other, by the mount's path.
  static std::map<std::string, std::string> IdentifyFolders(const Workspace& workspace);
};

}  // namespace shunt
