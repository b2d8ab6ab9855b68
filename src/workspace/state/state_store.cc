#include "workspace/state/state_store.h"

#include <algorithm>

#include "base/random_id.h"
#include "base/result.h"
#include "base/text/nearest.h"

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
  const std::lock_guard lock(mutex_);
  return {mounts()->Capture(), kept_.sessions};
}

SessionImagePtr StateStore::FindSession(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const SessionImagePtr* session = kept_.sessions.Find(id);
  return session != nullptr ? *session : nullptr;
}

Expected<void> StateStore::Save(const Edit& edit) {
  const std::lock_guard lock(mutex_);
  if (edit) edit(kept_);
  return Write({});
}

// After a failure the file and `saved_` are as they were, so the next save makes up for it.
Expected<void> StateStore::Write(const std::string& snapshot, bool only_finished) {
  if (!is_durable()) return {};
  return WithFile([&] {
    WorkspaceImage now{mounts()->Capture(only_finished), kept_.sessions};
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

Expected<void> StateStore::AddSnapshot(const std::string& name, WorkspaceImage image) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(snapshots_, name, &Snapshot::first) > 0) {
    return std::unexpected(Error{fmt::format("there is a snapshot '{}' already", name), EEXIST});
  }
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
