#include "workspace/state/state_store.h"

#include <algorithm>

#include "base/random_id.h"
#include "base/result.h"
#include "base/scope_exit.h"
#include "base/tasks/cpu_share.h"
#include "base/text/nearest.h"
#include "workspace/state/snapshot_size.h"

namespace shunt::workspace {

StateStore::StateStore(MountSetPtr mounts, policy::AskLedger& asks)
    : asks_(asks), default_session_(NewUuid()), mounts_(std::move(mounts)) {}

template <typename Body>
Expected<void> StateStore::WithFile(Body body) {
  if (file_ == nullptr) return Fail("the workspace is closed");
  return Reporting(body);
}

template <typename Body>
Expected<void> StateStore::Reporting(Body body) {
  try {
    body();
    return {};
  } catch (const DatabaseError& error) {
    return Fail("state file {}: {}", path_, error.message);
  }
}

Expected<void> StateStore::OpenState(const std::string& path, bool must_be_new) {
  path_ = path;
  SHUNT_TRY(Reporting([&] {
    auto file = std::make_unique<StateFile>(path);
    saved_ = file->Load({});
    if (must_be_new && !saved_.trees.empty()) throw DatabaseError{"it holds a workspace already"};
    default_session_ = file->DefaultSession(default_session_);
    asks_.Load(file->LoadAsks());
    saved_asks_ = asks_.version();
    for (std::string& name : file->Snapshots())
      snapshots_.emplace_back(std::move(name), std::nullopt);
    file_ = std::move(file);
  }));
  if (must_be_new) {
    SHUNT_TRY(Mount(mounts()->Capture()));
    return Save();
  }
  kept_.sessions = saved_.sessions;
  return Within("state file " + path, Mount(saved_.trees));
}

void StateStore::CloseState() {
  const std::lock_guard lock(mutex_);
  // What jobs wrote since the last line, and lines that were cancelled just now.
  std::ignore = Write({}, /*only_finished=*/false);
  file_.reset();
}

MountSetPtr StateStore::mounts() const {
  const std::lock_guard lock(mounts_mutex_);
  return mounts_;
}

Expected<void> StateStore::Mount(const Trees& trees) {
  MountSetPtr replacement = SHUNT_TRY(mounts()->With(trees, is_durable()));
  const std::lock_guard lock(mounts_mutex_);
  mounts_.swap(replacement);
  return {};
}

WorkspaceImage StateStore::Capture() {
  const std::lock_guard lock(kept_mutex_);
  return {mounts()->Capture(), kept_.sessions};
}

SessionImagePtr StateStore::FindSession(const std::string& id) {
  const std::lock_guard lock(kept_mutex_);
  const SessionImagePtr* session = kept_.sessions.Find(id);
  return session != nullptr ? *session : nullptr;
}

Expected<void> StateStore::Save(const Edit& edit) {
  std::unique_lock kept(kept_mutex_);
  if (edit) edit(kept_);
  if (!is_durable()) return {};
  CpuShare::Yield();
  if (const auto commit = next_commit_; commit.valid()) {
    kept.unlock();
    return commit.get();
  }
  std::promise<Expected<void>> promise;
  next_commit_ = promise.get_future().share();
  kept.unlock();
  Expected<void> outcome = Fail("the save was interrupted");
  const ScopeExit tell([&] { promise.set_value(outcome); });
  const std::lock_guard lock(mutex_);
  kept.lock();
  next_commit_ = {};
  kept.unlock();
  return outcome = Write({});
}

// After a failure the file and `saved_` are as they were, so the next save makes up for it.
Expected<void> StateStore::Write(const std::string& snapshot, bool only_finished) {
  if (!is_durable()) return {};
  return WithFile([&] {
    // The sessions first, so that none is ahead of its files.
    WorkspaceImage now;
    std::unique_lock kept(kept_mutex_);
    now.sessions = kept_.sessions;
    kept.unlock();
    now.trees = mounts()->Capture(only_finished);
    const std::uint64_t version = asks_.version();
    const std::optional<StateFile::Asks> asks =
        version != saved_asks_ ? std::optional(asks_.Entries()) : std::nullopt;
    file_->Save(saved_, now, asks ? &*asks : nullptr, snapshot);
    saved_ = std::move(now);
    saved_asks_ = version;
  });
}

Expected<void> StateStore::Install(const WorkspaceImage& image) {
  const std::lock_guard lock(mutex_);
  const std::lock_guard kept(kept_mutex_);
  SHUNT_TRY(Mount(image.trees));
  image.sessions.ForEach(
      [this](const std::string& id, const SessionImagePtr& session) { kept_.Put(id, session); });
  return {};
}

Expected<std::vector<StateStore::Snapshot>::iterator> StateStore::Named(const std::string& name) {
  const auto found = std::ranges::find(snapshots_, name, &Snapshot::first);
  if (found != snapshots_.end()) return found;
  std::vector<std::string_view> names;
  for (const auto& [known, image] : snapshots_) names.push_back(known);
  return std::unexpected(
      Error{fmt::format("there is no snapshot '{}'{}", name, SuggestWord(name, names)), ENOENT});
}

Expected<void> StateStore::CheckRoomForSnapshot(const WorkspaceImage& current, std::size_t limit) {
  if (snapshots_.empty()) return {};
  std::size_t in_file = 0;
  if (is_durable()) SHUNT_TRY(WithFile([&] { in_file = file_->BytesOnlyInSnapshots(); }));
  std::vector<const WorkspaceImage*> in_memory;
  for (const auto& [name, image] : snapshots_) {
    if (image) in_memory.push_back(&*image);
  }
  if (in_file <= limit && !HoldMoreThan(in_memory, current, limit)) return {};
  return Fail(ENOSPC, fmt::format("the snapshots hold more than {} of their own "
                                  "(limits.snapshots); drop one first",
                                  SizeText(limit)));
}

Expected<void> StateStore::AddSnapshot(const std::string& name, WorkspaceImage image,
                                       std::size_t limit) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(snapshots_, name, &Snapshot::first) > 0) {
    return std::unexpected(Error{fmt::format("there is a snapshot '{}' already", name), EEXIST});
  }
  SHUNT_TRY(CheckRoomForSnapshot(image, limit));
  SHUNT_TRY(Write(name));
  snapshots_.emplace_back(name, is_durable() ? saved_ : std::move(image));
  return {};
}

Expected<WorkspaceImage> StateStore::FindSnapshot(const std::string& name) {
  const std::lock_guard lock(mutex_);
  std::optional<WorkspaceImage>& image = SHUNT_TRY(Named(name))->second;
  if (!image) SHUNT_TRY(WithFile([&] { image = file_->Load(name); }));
  return *image;
}

Expected<void> StateStore::DropSnapshot(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto snapshot = SHUNT_TRY(Named(name));
  if (is_durable()) SHUNT_TRY(WithFile([&] { file_->DropSnapshot(name); }));
  snapshots_.erase(snapshot);
  return {};
}

std::vector<std::string> StateStore::Snapshots() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [name, image] : snapshots_) names.push_back(name);
  return names;
}

}  // namespace shunt::workspace
