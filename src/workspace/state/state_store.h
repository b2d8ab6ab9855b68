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
#include "workspace/state/state_file.h"

namespace shunt::workspace {

// Keeps what changes in a workspace: its mounts, the sessions that no handle holds, its snapshots,
// and the state file that follows them. Thread-safe.
class StateStore {
 public:
  using Edit = std::function<void(WorkspaceImage&)>;

  StateStore(MountSetPtr mounts, policy::AskLedger& asks);

  // These two come before any other use. A fork's state file must be new.
  Expected<void> OpenState(const std::string& path, bool must_be_new);
  void SetDefaultSession(std::string id) { default_session_ = std::move(id); }

  // Every later use of the file fails.
  void CloseState();

  bool is_durable() const { return !path_.empty(); }
  const std::string& default_session() const { return default_session_; }
  MountSetPtr mounts() const;

  // The files as they are now, and the sessions that are kept. With a state file, that is every
  // session, as its last line left it.
  WorkspaceImage Capture();
  SessionImagePtr FindSession(const std::string& id);
  // Changes the sessions that are kept, then brings the state file up to date. Saves that come
  // while one is being written are committed together.
  Expected<void> Save(const Edit& edit = {});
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
  Expected<void> Write(const std::string& snapshot, bool only_finished = true);
  Expected<std::vector<Snapshot>::iterator> Named(const std::string& name);
  Expected<void> CheckRoomForSnapshot(const WorkspaceImage& current, std::size_t limit);
  Expected<void> Mount(const Trees& trees);

  policy::AskLedger& asks_;
  std::string default_session_;
  std::string path_;
  std::unique_ptr<StateFile> file_;

  mutable std::mutex mounts_mutex_;
  MountSetPtr mounts_;

  std::mutex kept_mutex_;
  WorkspaceImage kept_;  // Only its sessions.
  // The outcome of the next commit, if someone waits to make one.
  std::shared_future<Expected<void>> next_commit_;

  std::mutex mutex_;      // For the file and the rest. It is taken before `kept_mutex_`.
  WorkspaceImage saved_;  // What the file holds.
  std::uint64_t saved_asks_ = 0;
  std::vector<Snapshot> snapshots_;
};

}  // namespace shunt::workspace
