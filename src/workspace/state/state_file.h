#pragma once

#include <string>
#include <vector>

#include "policy/admission/asks.h"
#include "workspace/state/database.h"
#include "workspace/state/image.h"

namespace shunt::workspace {

// A workspace's SQLite file, which it holds locked. docs/state.md describes the format. One thread
// uses it at a time, and every failure throws DatabaseError and leaves the file as it was.
class StateFile {
 public:
  using Asks = std::vector<policy::AskLedger::Entry>;

  // Makes the file if it is missing or empty.
  explicit StateFile(const std::string& path);

  // The id of the default session, which becomes `id` if the file has none yet.
  std::string DefaultSession(const std::string& id);

  // Of a snapshot, or with no name, of the present.
  WorkspaceImage Load(const std::string& snapshot);
  Asks LoadAsks();
  // Writes the difference. Null `asks` stay as they are. With a name, the result also becomes that
  // snapshot.
  void Save(const WorkspaceImage& before, const WorkspaceImage& after, const Asks* asks,
            const std::string& snapshot);

  std::vector<std::string> Snapshots();
  std::size_t BytesOnlyInSnapshots();
  void DropSnapshot(const std::string& name);

 private:
  template <typename Body>
  void InTransaction(Body body);
  template <typename Body>
  void Change(Body body);
  void CheckFormat();
  void SaveAsks(const Asks& asks);

  Database database_;
  bool is_version_1_ = false;
};

}  // namespace shunt::workspace
