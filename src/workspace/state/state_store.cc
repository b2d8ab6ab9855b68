#include "workspace/state/state_store.h"

#include <algorithm>

#include "base/random_id.h"
#include "base/result.h"
#include "base/scope_exit.h"
#include "base/tasks/cpu_share.h"
#include "base/text/nearest.h"
#include "store/state_file.h"
#include "workspace/state/snapshot_size.h"
#include "workspace/state/stored_trees.h"

namespace shunt::workspace {
namespace {

constexpr std::string_view kDefaultSessionKey = "default_session";

}  // namespace

StateStore::StateStore(MountSetPtr mounts, policy::AskLedger& asks)
    : asks_(asks), default_session_(NewUuid()), mounts_(std::move(mounts)) {}

template <typename Body>
Expected<void> StateStore::WithFile(Body body) {
  if (is_closed_) return Fail("the workspace is closed");
  return Reporting(body);
}

template <typename Body>
Expected<void> StateStore::Reporting(Body body) {
  try {
    body();
    return {};
  } catch (const store::StoreError& error) {
    return Fail(error.may_pass() ? EAGAIN : 0, fmt::format("{}: {}", storage_.name, error.what()));
  }
}

WorkspaceImage StateStore::Load(const std::string& snapshot) const {
  WorkspaceImage image{LoadTrees(storage_.tables, snapshot)};
  LoadSessions(*storage_.tables, snapshot, image);
  return image;
}

Expected<void> StateStore::OpenState(const std::string& path, bool must_be_new) {
  storage_.name = "state file " + path;
  std::shared_ptr<store::StateFile> file;
  SHUNT_TRY(
      Reporting([&] { file = store::StateFile::Open(path, store::StateFile::Reading::kAtOnce); }));
  return OpenState({storage_.name, file, std::bind_front(&store::StateFile::Change, file),
                    std::bind_front(&store::StateFile::Close, file)},
                   must_be_new);
}

Expected<void> StateStore::OpenState(store::Storage storage, bool must_be_new) {
  storage_ = std::move(storage);
  store::Tables& tables = *storage_.tables;
  is_closed_ = true;
  SHUNT_TRY(Reporting([&] {
    saved_ = Load({});
    if (must_be_new && !saved_.trees.empty())
      throw store::StoreError("it holds a workspace already");
    bool has_default_session = false;
    tables.Scan(store::kSettings, {}, [&](const store::Row& row) {
      if (row.Bytes(0) != kDefaultSessionKey) return;
      default_session_ = row.Text(1);
      has_default_session = true;
    });
    asks_.Load(LoadAsks(tables));
    saved_asks_ = asks_.version();
    tables.Scan(store::kSnapshots, {},
                [&](const store::Row& row) { snapshots_.emplace_back(row.Text(0), std::nullopt); });
    if (has_default_session) return;
    storage_.commit([&](store::TableWriter& writer) {
      writer.Put(store::kSettings, {kDefaultSessionKey, default_session_});
    });
  }));
  is_closed_ = false;
  if (must_be_new) {
    SHUNT_TRY(Mount(mounts()->Capture()));
    return Save();
  }
  kept_.sessions = saved_.sessions;
  return Within(storage_.name, Mount(saved_.trees));
}

void StateStore::CloseState() {
  const std::lock_guard lock(mutex_);
  try {
    // What jobs wrote since the last line, and lines that were cancelled just now.
    std::ignore = Write({}, /*only_finished=*/false);
  } catch (const Stop&) {
    // The store cannot be read, and so cannot be written either.
  }
  is_closed_ = true;
  if (storage_.close) storage_.close();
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

Expected<void> StateStore::SaveUnlessHosted(const Edit& edit) {
  if (storage_.close) return Save(edit);
  const std::lock_guard kept(kept_mutex_);
  if (edit) edit(kept_);
  return {};
}

Expected<void> StateStore::Save(const Edit& edit, const store::Tables::Body& also) {
  std::unique_lock kept(kept_mutex_);
  if (edit) edit(kept_);
  if (!is_durable()) return {};
  CpuShare::Yield();
  if (also) next_commit_also_.push_back(&also);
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
  const std::vector<const store::Tables::Body*> others = std::exchange(next_commit_also_, {});
  kept.unlock();
  return outcome = Write([&](store::TableWriter& tables) {
           for (const store::Tables::Body* body : others) (*body)(tables);
         });
}

// After a failure the file and `saved_` are as they were, so the next save makes up for it.
Expected<void> StateStore::Write(const store::Tables::Body& also, bool only_finished) {
  if (!is_durable()) return {};
  return WithFile([&] {
    // The sessions first, so that none is ahead of its files.
    WorkspaceImage now;
    std::unique_lock kept(kept_mutex_);
    now.sessions = kept_.sessions;
    kept.unlock();
    now.trees = mounts()->Capture(only_finished);
    const std::uint64_t version = asks_.version();
    const std::optional<StoredAsks> asks =
        version != saved_asks_ ? std::optional(asks_.Entries()) : std::nullopt;
    storage_.commit([&](store::TableWriter& tables) {
      SaveTrees(tables, saved_.trees, now.trees);
      SaveSessions(tables, saved_, now);
      if (asks) SaveAsks(tables, *asks);
      if (also) also(tables);
    });
    saved_ = std::move(now);
    saved_asks_ = version;
  });
}

Expected<void> StateStore::CopyTo(store::TableWriter& tables, const WorkspaceImage& present) {
  WorkspaceImage written;
  const auto write = [&](WorkspaceImage next) {
    // A snapshot may be older than a mount, whose rows must then go.
    for (const auto& [name, tree] : written.trees) next.trees.try_emplace(name);
    SaveTrees(tables, written.trees, next.trees);
    SaveSessions(tables, written, next);
    written = std::move(next);
  };
  for (const std::string& name : Snapshots()) {
    write(SHUNT_TRY(FindSnapshot(name)));
    tables.CopyToSnapshot(name);
  }
  write(present);
  SaveAsks(tables, asks_.Entries());
  tables.Put(store::kSettings, {kDefaultSessionKey, default_session_});
  return {};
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
  if (is_durable()) SHUNT_TRY(WithFile([&] { in_file = storage_.tables->BytesOnlyInSnapshots(); }));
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
  SHUNT_TRY(Write([&](store::TableWriter& tables) { tables.CopyToSnapshot(name); }));
  snapshots_.emplace_back(name, is_durable() ? saved_ : std::move(image));
  return {};
}

Expected<WorkspaceImage> StateStore::FindSnapshot(const std::string& name) {
  const std::lock_guard lock(mutex_);
  std::optional<WorkspaceImage>& image = SHUNT_TRY(Named(name))->second;
  if (!image) SHUNT_TRY(WithFile([&] { image = Load(name); }));
  return *image;
}

Expected<void> StateStore::DropSnapshot(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto snapshot = SHUNT_TRY(Named(name));
  if (is_durable()) {
    SHUNT_TRY(WithFile(
        [&] { storage_.commit([&](store::TableWriter& tables) { tables.DropSnapshot(name); }); }));
  }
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
