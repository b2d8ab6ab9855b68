#pragma once

#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "workspace/state/mounts.h"
#include "workspace/state/stored_sessions.h"

namespace shunt::workspace {

// Keeps what changes in a workspace: its mounts, the sessions that no handle holds, its snapshots,
// and the state file that follows them. Thread-safe.
class StateStore {
 public:
  using Edit = std::function<void(WorkspaceImage&)>;

  StateStore(MountSetPtr mounts, policy::AskLedger& asks);

  // These come before any other use. A fork's storage must be new.
  Expected<void> OpenState(const std::string& path, bool must_be_new);
  Expected<void> OpenState(store::Storage storage, bool must_be_new);
  void SetDefaultSession(std::string id) { default_session_ = std::move(id); }

  // Every later use of the file fails.
  void CloseState();

  bool is_durable() const { return storage_.tables != nullptr; }
  const std::string& default_session() const { return default_session_; }
  MountSetPtr mounts() const;

  // The files as they are now, and the sessions that are kept. With a state file, that is every
  // session, as its last line left it.
  WorkspaceImage Capture();
  SessionImagePtr FindSession(const std::string& id);
  // Changes the sessions that are kept, then brings the state file up to date. Saves that come
  // while one is being written are committed together.
  // `also` writes in the same transaction.
  Expected<void> Save(const Edit& edit = {}, const store::Tables::Body& also = {});
  // For the end of a line or a file call. A server saves those itself, along with its response.
  Expected<void> SaveUnlessHosted(const Edit& edit = {});
  // Writes the snapshots, `present` and the asks to empty tables.
  Expected<void> CopyTo(store::TableWriter& tables, const WorkspaceImage& present);
  // Puts the image's files in place of the mounts', and keeps its sessions.
  Expected<void> Install(const WorkspaceImage& image);

  // With a state file, the snapshot is of Capture() and not of `image`. It fails if the earlier
  // ones hold more than `limit` bytes that the workspace no longer does.
  Expected<void> AddSnapshot(const std::string& name, WorkspaceImage image, std::size_t limit);
  Expected<WorkspaceImage> FindSnapshot(const std::string& name);
  Expected<void> DropSnapshot(const std::string& name);
  std::vector<std::string> Snapshots();

 private:
  // One that is only in the state file has no image until it is needed.
  using Snapshot = std::pair<std::string, std::optional<WorkspaceImage>>;

  template <typename Body>
  Expected<void> WithFile(Body body);
  template <typename Body>
  Expected<void> Reporting(Body body);
  WorkspaceImage Load(const std::string& snapshot) const;
  Expected<void> Write(const store::Tables::Body& also, bool only_finished = true);
  Expected<std::vector<Snapshot>::iterator> Named(const std::string& name);
  Expected<void> CheckRoomForSnapshot(const WorkspaceImage& current, std::size_t limit);
  Expected<void> Mount(const Trees& trees);

  policy::AskLedger& asks_;
  std::string default_session_;
  store::Storage storage_;

  mutable std::mutex mounts_mutex_;
  MountSetPtr mounts_;

  std::mutex kept_mutex_;
  WorkspaceImage kept_;  // Only its sessions.
  // The outcome of the next commit, if someone waits to make one.
  std::shared_future<Expected<void>> next_commit_;
  std::vector<const store::Tables::Body*> next_commit_also_;

  std::mutex mutex_;  // For the file and the rest. It is taken before `kept_mutex_`.
  bool is_closed_ = false;
  WorkspaceImage saved_;  // What the file holds.
  std::uint64_t saved_asks_ = 0;
  std::vector<Snapshot> snapshots_;
};

}  // namespace shunt::workspace
