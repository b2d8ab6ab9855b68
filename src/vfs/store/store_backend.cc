#include "vfs/store/store_backend.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/checksums.h"
#include "base/text/path.h"
#include "vfs/store/line_notes.h"
#include "vfs/store/streams.h"

namespace shunt {
namespace store {
namespace {

using Age = ObjectStore::Age;
using WrittenPtr = std::shared_ptr<WrittenObject>;

constexpr std::uint32_t kFileMode = 0644;
constexpr std::uint32_t kDirectoryMode = 0755;

// The store stamps what it stores, so the present is the one time that can be set.
bool IsNow(FileTime time) {
  constexpr std::int64_t kSlack = 30;  // For a `touch` of many files.
  const std::int64_t now = FileTime::Now().seconds;
  return time.seconds <= now && time.seconds >= now - kSlack;
}

class StoreBackend final : public Backend {
 public:
  StoreBackend(std::shared_ptr<ObjectStore> store, std::uint64_t device, std::string_view folder)
      : store_(std::move(store)),
        device_(device | kDeviceBit),
        prefix_(folder.empty() || folder.ends_with('/') ? folder : fmt::format("{}/", folder)) {}

  Expected<Reached> Lookup(const Client& /*client*/, std::string_view path) override {
    for (;; path = ParentOf(path)) {
      if (const auto info = SHUNT_TRY(Stat(path))) return Reached{path.size(), InfoOf(path, *info)};
    }
  }

  Expected<StreamPtr> Open(const Client& client, std::string_view path, OpenMode mode) override {
    if (Changes(mode)) return OpenToChange(path, mode);
    if (WrittenPtr written = FindWritten(path)) {
      return OpenWritten(std::move(written), path, InfoOf(path, {}), mode);
    }
    ObjectInfo info = SHUNT_TRY(Find(path));
    if (info.is_directory) return Fail(EISDIR);
    if (client.may_read_ahead != nullptr) store_->ReadAheadOf(path, *client.may_read_ahead);
    std::unique_ptr<Source> source = SHUNT_TRY(store_->Read(path, info));
    notes_->Put(path, {info.version, notes_->Find(path).is_new});
    info.size = source->size();
    return OpenSource(std::move(source), InfoOf(path, info), mode);
  }

  Expected<std::vector<DirEntry>> List(const Client& /*client*/, std::string_view path) override {
    std::vector<DirEntry> entries;
    for (const auto& [name, written] : WrittenWithin(path)) {
      if (ParentOf(name) == path)
        entries.push_back({std::string(BaseName(name)), FileType::kRegular});
    }
    for (ObjectEntry& entry : SHUNT_TRY(store_->List(path))) {
      entries.push_back({std::move(entry.name), InfoOf({}, entry.info).type});
    }
    std::ranges::sort(entries, {}, &DirEntry::name);
    entries.erase(std::ranges::unique(entries, {}, &DirEntry::name).begin(), entries.end());
    return entries;
  }

  Expected<void> MakeDirectory(std::string_view path, std::uint32_t /*mode*/) override {
    // So that of two tasks that take a directory as a lock, one loses.
    const std::lock_guard lock(changing_);
    if (SHUNT_TRY(Stat(path, Age::kCurrent))) return Fail(EEXIST);
    return store_->MakeDirectory(path);
  }

  Expected<void> RemoveFile(std::string_view path) override {
    const WrittenPtr written = FindWritten(path);
    if (written == nullptr || SHUNT_TRY(store_->Stat(path, Age::kCurrent))) {
      SHUNT_TRY(store_->Remove(path, /*is_directory=*/false));
    }
    notes_->Put(path, {});
    if (written != nullptr) written->MoveTo(std::nullopt);
    return {};
  }

  Expected<void> RemoveDirectory(std::string_view path) override {
    SHUNT_TRY(CheckReplaceable(path, SHUNT_TRY(Find(path)), /*by_directory=*/true));
    return store_->Remove(path, /*is_directory=*/true);
  }

  // Nothing is removed until everything is copied.
  Expected<void> Rename(std::string_view from, std::string_view to) override {
    const std::map<std::string, WrittenPtr> moved = WrittenWithin(from);
    for (const auto& [name, written] : moved) SHUNT_TRY(written->Commit());
    const std::optional<ObjectInfo> source = SHUNT_TRY(store_->Stat(from, Age::kCurrent));
    if (!source) return Fail(ENOENT);
    const std::optional<ObjectInfo> target = SHUNT_TRY(store_->Stat(to, Age::kCurrent));
    const WrittenPtr replaced = FindWritten(to);
    if (target || replaced)
      SHUNT_TRY(CheckReplaceable(to, target.value_or(ObjectInfo()), source->is_directory));
    // A draft, such as that of `sed -i`, takes on the traits of the file that it replaces.
    Target place = TargetAt(to, target, /*appends=*/false);
    if (!notes_->Find(from).is_new) place.traits_from = from;

    MemoryCharge charge;
    const std::vector<ObjectEntry> tree = SHUNT_TRY(Gather({std::string(from), *source}, charge));
    const auto new_name = [&](std::string_view name) {
      return fmt::format("{}{}", to, name.substr(from.size()));
    };
    for (const auto& [name, info] : tree) {
      if (!info.is_directory) {
        SHUNT_TRY(Copy(name, info, name == from ? place : Target{new_name(name), {}, name}));
      } else if (!target || name != from) {
        SHUNT_TRY(store_->MakeDirectory(new_name(name)));
      }
    }
    if (replaced) replaced->MoveTo(std::nullopt);
    for (const auto& [name, written] : moved) {
      const auto copy = SHUNT_TRY(store_->Stat(new_name(name), Age::kCurrent));
      written->MoveTo(Target{new_name(name), copy.value_or(ObjectInfo()).version, new_name(name)});
      const std::lock_guard lock(mutex_);
      being_written_.erase(name);
      being_written_[new_name(name)] = written;
    }
    for (auto entry = tree.rbegin(); entry != tree.rend(); ++entry) {
      // What someone has written since the copy must stay.
      if (!entry->info.is_directory)
        SHUNT_TRY(CheckCondition(*store_, {entry->name, entry->info.version}));
      SHUNT_TRY(store_->Remove(entry->name, entry->info.is_directory));
      notes_->Put(entry->name, {.moved_to = new_name(entry->name)});
    }
    return {};
  }

  Expected<void> Link(std::string_view /*from*/, std::string_view /*to*/) override {
    return Unsupported("has no hard links");
  }

  Expected<void> Symlink(std::string_view /*target*/, std::string_view /*path*/) override {
    return Unsupported("has no symbolic links");
  }

  Expected<void> SetAttributes(std::string_view path, const Attributes& attributes) override {
    const ObjectInfo info = SHUNT_TRY(Find(path));
    if (attributes.mode && *attributes.mode != InfoOf(path, info).mode) {
      return Unsupported("keeps no file modes");
    }
    const std::optional<FileTime> time =
        attributes.modified ? attributes.modified : attributes.accessed;
    if (time && !IsNow(*time)) return Unsupported("cannot set a file's time");
    if (!attributes.modified || info.is_directory || info.modified.seconds >= time->seconds)
      return {};
    if (FindWritten(path)) return {};
    return Copy(path, info, {std::string(path), info.version, std::string(path)});
  }

 private:
  std::unexpected<Error> Unsupported(std::string_view lack) const {
    return Fail(EOPNOTSUPP, fmt::format("{} {}", store_->description(), lack));
  }

  std::string KeyOf(std::string_view path) const {
    return path.empty() ? prefix_ : fmt::format("{}{}/", prefix_, path);
  }

  FileInfo InfoOf(std::string_view path, const ObjectInfo& object) const {
    FileInfo info =
        Describe({.type = object.is_directory ? FileType::kDirectory : FileType::kRegular,
                  .lacks_modes = true,
                  .mode = object.is_directory ? kDirectoryMode : kFileMode,
                  .device = device_,
                  .inode = (std::hash<std::string>{}(KeyOf(path)) >> 1) | 1},
                 object);
    // Times are coarse, so this is how an overlay tells two versions apart.
    constexpr std::size_t kSecond = 1'000'000'000;
    if (!object.version.empty())
      info.changed.nanoseconds = static_cast<std::int32_t>(Crc32(object.version) % kSecond);
    return info;
  }

  Expected<std::optional<ObjectInfo>> Stat(std::string_view path, Age age = Age::kRecent) {
    if (path.empty()) return ObjectInfo{.is_directory = true};
    if (const WrittenPtr written = FindWritten(path)) return written->info();
    return store_->Stat(path, age);
  }

  Expected<ObjectInfo> Find(std::string_view path) {
    std::optional<ObjectInfo> info = SHUNT_TRY(Stat(path));
    if (!info) return Fail(ENOENT);
    return *std::move(info);
  }

  WrittenPtr FindWritten(std::string_view path) {
    WrittenPtr written;  // Its end may wait for the store, so it outlives the lock.
    const std::lock_guard lock(mutex_);
    if (const auto found = being_written_.find(path); found != being_written_.end())
      written = found->second.lock();
    return written != nullptr && written->is_open() ? written : nullptr;
  }

  std::map<std::string, WrittenPtr> WrittenWithin(std::string_view top) {
    std::map<std::string, WrittenPtr> found;
    if (const std::lock_guard lock(mutex_); true) {
      for (const auto& [path, written] : being_written_) {
        if (top.empty() || IsWithin(path, top)) found.emplace(path, written.lock());
      }
    }
    std::erase_if(found,
                  [](const auto& entry) { return !entry.second || !entry.second->is_open(); });
    return found;
  }

  // Writers of one file share its new content, or the last to finish would undo the others' work.
  Expected<StreamPtr> OpenToChange(std::string_view path, OpenMode mode) {
    const std::lock_guard lock(changing_);
    WrittenPtr written = FindWritten(path);
    if (written == nullptr) {
      written = SHUNT_TRY(StartWriting(path, mode));
      const std::lock_guard table_lock(mutex_);
      std::erase_if(being_written_, [](const auto& entry) { return entry.second.expired(); });
      being_written_[std::string(path)] = written;
    } else if (mode.create && mode.exclusive) {
      return Fail(EEXIST);
    } else if (mode.truncate) {
      SHUNT_TRY(written->Resize(0));
    }
    return OpenWritten(std::move(written), path, InfoOf(path, {}), mode);
  }

  // An append reads the file anew, and so loses nothing. Otherwise it rests on the line's last
  // read.
  Target TargetAt(std::string_view path, const std::optional<ObjectInfo>& now, bool appends) {
    if (!now) return {std::string(path), std::nullopt, notes_->Find(path).moved_to};
    const std::optional<std::string> read =
        appends ? std::nullopt : notes_->Find(path).version_read;
    return {std::string(path), read.value_or(now->version), std::string(path)};
  }

  Expected<WrittenPtr> StartWriting(std::string_view path, OpenMode mode) {
    const std::optional<ObjectInfo> info = SHUNT_TRY(store_->Stat(path, Age::kCurrent));
    if (!info && !mode.create) return Fail(ENOENT);
    if (info && mode.create && mode.exclusive) return Fail(EEXIST);
    if (info && info->is_directory) return Fail(EISDIR);
    std::unique_ptr<Source> old;
    if (info && !mode.truncate) old = SHUNT_TRY(store_->Read(path, *info));
    const auto written =
        std::make_shared<WrittenObject>(store_, TargetAt(path, info, mode.append), std::move(old));
    if (!info) notes_->Put(path, {.is_new = true});
    written->on_stored = [notes = notes_](const std::string& name, const std::string& version) {
      LineNotes::Note note = notes->Find(name);
      if (note.version_read) notes->Put(name, {version, note.is_new});
    };
    return written;
  }

  Expected<void> CheckReplaceable(std::string_view path, const ObjectInfo& info,
                                  bool by_directory) {
    if (info.is_directory != by_directory) return Fail(by_directory ? ENOTDIR : EISDIR);
    if (by_directory && !SHUNT_TRY(List({}, path)).empty()) return Fail(ENOTEMPTY);
    return {};
  }

  // `top` and all below it, by path, each directory before its entries.
  Expected<std::vector<ObjectEntry>> Gather(ObjectEntry top, MemoryCharge& charge) {
    std::vector<ObjectEntry> tree{std::move(top)};
    for (std::size_t next = 0; next < tree.size(); ++next) {
      if (!tree[next].info.is_directory) continue;
      for (ObjectEntry& entry : SHUNT_TRY(store_->List(tree[next].name))) {
        entry.name = JoinPath(tree[next].name, entry.name);
        charge.Add(sizeof entry + entry.name.size());
        tree.push_back(std::move(entry));
      }
    }
    return tree;
  }

  Expected<void> Copy(std::string_view from, const ObjectInfo& info, const Target& to) {
    SHUNT_TRY(CheckCondition(*store_, to));
    notes_->Put(to.path, {});
    if (SHUNT_TRY(store_->Copy(from, info, to))) return {};
    WrittenObject copy(store_, to, SHUNT_TRY(store_->Read(from, info)));
    copy.Touch();
    return copy.Commit();
  }

  const std::shared_ptr<ObjectStore> store_;
  const std::uint64_t device_;
  const std::string prefix_;
  const std::shared_ptr<LineNotes> notes_ = std::make_shared<LineNotes>();
  TaskMutex changing_;  // From the check that a name is free until it is taken.
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<WrittenObject>, std::less<>> being_written_;
};

}  // namespace
}  // namespace store

BackendPtr MakeStoreBackend(std::shared_ptr<store::ObjectStore> objects, std::uint64_t device) {
  return std::make_shared<store::StoreBackend>(std::move(objects), device, "");
}

BackendPtr MakeStoreBackend(std::shared_ptr<store::ObjectStore> objects, std::string_view address,
                            std::string_view folder) {
  // Above the numbers of the mounts.
  const std::uint64_t device = (std::uint64_t{1} << 32) | Crc32(address);
  return std::make_shared<store::StoreBackend>(std::move(objects), device, folder);
}

}  // namespace shunt
