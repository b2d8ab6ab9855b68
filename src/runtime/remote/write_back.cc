#include "base/text/path.h"
#include "runtime/remote/turn.h"
#include "vfs/surroundings.h"

namespace shunt::runtime::remote {
namespace {

// Empty for a file that does not exist.
Expected<std::string> CurrentVersion(const Files& files, const std::string& path) {
  Expected<std::string> version = ReadVersion(files, path);
  if (!version && (version.error().code == ENOENT || version.error().code == ENOTDIR)) return "";
  return version;
}

// No link on the way may lead a write out of `folder`.
Expected<void> MakeParents(const Files& files, const std::string& folder, std::string_view path) {
  if (!files.IsDirectory(folder)) SHUNT_TRY(files.MakeDirectories(folder));
  std::string parent = folder;
  std::string_view rest = DirName(path).substr(folder.size());
  for (std::string_view name; !(name = TakeComponent(rest)).empty();) {
    parent = JoinPath(parent, name);
    const Expected<FileInfo> info = files.Stat(parent, Follow::kNo);
    if (!info) SHUNT_TRY(files.MakeDirectory(parent));
    if (info && !info->is_directory()) return Fail(ENOTDIR);
  }
  return {};
}

Expected<void> Remove(const Files& files, const std::string& path, const FileInfo& info) {
  return info.is_directory() ? files.RemoveDirectory(path) : files.RemoveFile(path);
}

Expected<void> Store(const Files& files, const std::string& path, const Entry& entry,
                     std::string_view content) {
  const bool is_file = entry.type == Entry::Type::kFile;
  const bool is_directory = entry.type == Entry::Type::kDirectory;
  const Expected<FileInfo> old = files.Stat(path, Follow::kNo);
  const bool stays =
      old && ((is_file && old->is_regular()) || (is_directory && old->is_directory()));
  if (old && !stays) SHUNT_TRY(Remove(files, path, *old));
  if (entry.type == Entry::Type::kLink) return files.Symlink(entry.target, path);
  if (is_directory) {
    if (!stays) SHUNT_TRY(files.MakeDirectory(path));
    return files.SetAttributes(path, {.mode = entry.mode | 0700});
  }
  if (stays && (old->mode & 0200) == 0) {
    SHUNT_TRY(files.SetAttributes(path, {.mode = old->mode | 0200}));
  }
  SHUNT_TRY(files.WriteFile(path, content));
  return files.SetAttributes(
      path, {.mode = entry.mode, .modified = FileTime{entry.seconds, entry.nanoseconds}});
}

}  // namespace

bool Turn::WriteBack(Context& ctx) {
  Exchange exchange(*this);
  if (!channel_) Begin();
  channel_->Send(Kind::kCollect);
  const Files files = ctx.files.Within(NoSurroundings());
  bool is_complete = true;
  const auto report = [&](const std::string& path, const Error& error) {
    ctx.Warn("cannot write back {}: {}", path, error.Message());
    is_complete = false;
  };
  Manifest agreed;
  for (Message message; (message = channel_->Receive()).kind != Kind::kDone;) {
    const Fields fields = Unpack(message.payload, 2);
    const std::string& path = fields[0];
    if (message.kind == Kind::kFailure) {
      report(path, FarError(fields[1]));
    } else if (message.kind == Kind::kRemove) {
      if (const Expected<void> done = ApplyRemoval(files, path); !done) report(path, done.error());
    } else if (message.kind == Kind::kPut) {
      const Expected<std::string> version = ApplyEntry(files, Entry::From(message.payload));
      sent_.Set(path, version.value_or("?"));
      version ? agreed.Set(path, *version) : report(path, version.error());
    } else {
      FailOnBadMessage();
    }
  }
  for (const auto& [path, version] : agreed.versions()) {
    channel_->Send(Kind::kVersion, Pack({path, version}));
  }
  if (!agreed.versions().empty()) Settle();
  exchange.Complete();
  return is_complete;
}

// Returns the folder that holds `path`.
std::string Turn::RequireSynced(const std::string& path) const {
  for (const std::string& folder : folders_) {
    if (path == NormalizePath("/", path) && path != folder && IsWithin(path, folder)) return folder;
  }
  FailOnBadMessage();
}

// A file is held whole, so that a link that drops leaves none half written.
Expected<std::string> Turn::ReceiveContent(MemoryCharge& memory) {
  std::string content;
  while (true) {
    const Message piece = channel_->Receive();
    if (piece.kind == Kind::kFailure) return std::unexpected(FarError(Unpack(piece.payload, 2)[1]));
    if (piece.kind != Kind::kContent) FailOnBadMessage();
    if (piece.payload.empty()) return content;
    memory.Add(piece.payload.size());
    content += piece.payload;
  }
}

Expected<void> Turn::ApplyRemoval(const Files& files, const std::string& path) {
  const std::string* const listed = sent_.Find(path);
  if (listed == nullptr) return {};
  const std::string sent = *listed;
  sent_.Erase(path);
  const std::string current = SHUNT_TRY(CurrentVersion(files, path));
  if (current.empty()) return {};
  if (!HaveSameContent(current, sent)) {
    return Fail(EEXIST,
                "conflict: the command removed it, but it changed in the workspace and stays");
  }
  SHUNT_TRY(MakeParents(files, RequireSynced(path), path));
  const Expected<void> removed = Remove(files, path, SHUNT_TRY(files.Stat(path, Follow::kNo)));
  // A directory stays if it holds files that were never sent.
  return !removed && removed.error().code == ENOTEMPTY ? Expected<void>() : removed;
}

Expected<std::string> Turn::ApplyEntry(const Files& files, const Entry& entry) {
  const std::string folder = RequireSynced(entry.path);
  MemoryCharge memory;
  std::string content;
  if (entry.type == Entry::Type::kFile) {
    content = SHUNT_TRY(ReceiveContent(memory));
  } else if (entry.type != Entry::Type::kDirectory && entry.type != Entry::Type::kLink) {
    FailOnBadMessage();
  }
  SHUNT_TRY(MakeParents(files, folder, entry.path));
  std::string version = VersionOf(entry, content);
  const std::string current = SHUNT_TRY(CurrentVersion(files, entry.path));
  if (current == version) return version;

  const std::string* const sent = sent_.Find(entry.path);
  if (HaveSameContent(current, sent != nullptr ? *sent : "") || HaveSameContent(current, version)) {
    SHUNT_TRY(Store(files, entry.path, entry, content));
    return version;
  }
  std::string aside = entry.path + ".conflict";
  for (int number = 2; files.Stat(aside, Follow::kNo); ++number) {
    CheckBudget();
    aside = fmt::format("{}.conflict.{}", entry.path, number);
  }
  SHUNT_TRY(Store(files, aside, entry, content));
  return Fail(
      EEXIST,
      fmt::format("conflict: it changed in the workspace too, so the command's version is in {}",
                  aside));
}

}  // namespace shunt::runtime::remote
