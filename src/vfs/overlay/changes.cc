// Listing and dropping what an overlay has changed.
#include <algorithm>
#include <ranges>
#include <set>

#include "base/io/reader.h"
#include "base/scope_exit.h"
#include "vfs/overlay/overlay.h"

namespace shunt {
namespace {

bool IsAtOrBelow(std::string_view path, std::string_view top) {
  return top.empty() ||
         (path.starts_with(top) && (path.size() == top.size() || path[top.size()] == '/'));
}

std::string AsPath(std::string name) {
  std::ranges::replace(name, '\0', '/');
  return name;
}

Expected<bool> HasSameContent(Backend& lower, const OverlayChange& change) {
  const FileData& data = change.after->data;
  if (change.before->is_directory()) return true;
  if (change.before->is_symlink()) return SHUNT_TRY(lower.ReadLink(change.path)) == data.ReadAll();
  if (IsGitIndex(change.path))
    return StagedIn(SHUNT_TRY(ReadBefore(lower, change))) == StagedIn(data.ReadAll());
  if (change.before->size != data.size()) return false;
  try {
    Reader in(SHUNT_TRY(lower.Open({}, change.path, kOpenRead)));
    for (std::uint64_t offset = 0; offset < data.size();) {
      const Chunk chunk = data.Read(offset);
      if (in.NextBytes(chunk.bytes.size()) != chunk.bytes) return false;
      offset += chunk.bytes.size();
    }
    return true;
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }
}

Expected<bool> Differs(Backend& lower, const OverlayChange& change) {
  if (!change.before || !change.after) return change.before || change.after;
  // Set-ID bits are never applied.
  const std::uint32_t bits = change.after->is_directory() ? 01777 : 0777;
  if (change.before->type != change.after->type ||
      ((change.before->mode ^ change.after->mode) & bits) != 0)
    return true;
  const Expected<bool> is_same = HasSameContent(lower, change);
  return (!is_same && is_same.error().code == EACCES) || !SHUNT_TRY(is_same);
}

bool Conflicts(Backend& lower, const OverlayChange& change) {
  const auto& [path, before, after, base, conflicts, is_merged] = change;
  if (before && after && before->is_directory() && after->is_directory()) return false;
  if (!base) return before.has_value();
  // An apply that is interrupted can leave the place of a new kind of file empty.
  if (!before) return !base->is_directory() && !after->is_directory();
  if (base->content.empty()) return base->status != StatusOf(*before);
  return !base->IsSameAs(Observe(lower, path, *before).version);
}

}  // namespace

Expected<std::string> ReadBefore(Backend& lower, const OverlayChange& change) {
  if (change.before && change.before->is_symlink()) return lower.ReadLink(change.path);
  if (!change.before || !change.before->is_regular()) return "";
  try {
    return Reader(SHUNT_TRY(lower.Open({}, change.path, kOpenRead))).ReadAll();
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }
}

Expected<StreamPtr> Overlay::Inspect(std::string_view path) {
  const Found found = SHUNT_TRY(Find(path));
  if (!found.reached.info.is_regular()) return Fail(EINVAL);
  return found.in_upper ? upper_->Open({}, Upper(path), kOpenRead)
                        : lower_->Open({}, path, kOpenRead);
}

Expected<std::vector<OverlayChange>> Overlay::Changes() {
  const std::lock_guard lock(changing_);
  return Compare();
}

// Each path that has a mark or an inode of its own.
std::map<std::string, std::optional<Inode>> Overlay::Touched() {
  const RamTree tree = upper_->Tree();
  const auto& top = tree.At(RamTree::kRoot).entries;
  std::map<std::string, std::optional<Inode>> touched;
  tree.At(top.Find(kMarks)->number).entries.ForEach([&](const std::string& name, const RamEntry&) {
    touched.emplace(AsPath(name), std::nullopt);
  });
  std::vector<std::pair<std::string, InodeNumber>> directories{{"", top.Find(kFiles)->number}};
  while (!directories.empty()) {
    const auto directory = std::move(directories.back());
    directories.pop_back();
    tree.At(directory.second).entries.ForEach([&](const std::string& name, const RamEntry& entry) {
      touched[Below(directory.first, name)] = tree.At(entry.number);
      if (entry.type == FileType::kDirectory)
        directories.emplace_back(Below(directory.first, name), entry.number);
    });
  }
  return touched;
}

Expected<std::vector<OverlayChange>> Overlay::Compare() {
  std::map<std::string, std::optional<Inode>> touched = Touched();
  std::vector<OverlayChange> changes;
  for (const auto& [path, inode] : touched) {
    CheckBudget();
    OverlayChange change{path, SHUNT_TRY(LowerInfo(path)), inode, FindMark(path)};
    // As in git, a named pipe is no content.
    if (inode && inode->type == FileType::kPipe) change.after.reset();
    if (!SHUNT_TRY(Judge(change))) continue;
    // What the host has added to a directory would go with it. The loop comes to those later.
    if (change.before && change.before->is_directory() && !(inode && inode->is_directory())) {
      for (const DirEntry& entry : SHUNT_TRY(lower_->List({}, path)))
        touched.emplace(Below(path, entry.name), std::nullopt);
    }
    changes.push_back(std::move(change));
  }
  return changes;
}

// Completes `change`. False if it is none.
Expected<bool> Overlay::Judge(OverlayChange& change) {
  auto& [path, before, after, base, conflicts, is_merged] = change;
  const bool keeps_mode =
      after && (after->is_directory() ? ReadBase(path) == std::to_string(after->mode)
                                      : base && base->mode == after->mode);
  if (before && after && before->type == after->type && (keeps_mode || before->lacks_modes))
    after->mode = before->mode;
  if (!SHUNT_TRY(Differs(*lower_, change))) return false;
  conflicts = is_appliable_ && Conflicts(*lower_, change);
  // Only the host has changed a file that the workspace touched, or wrote again as it was.
  return !conflicts || !keeps_mode || !base || base->content.empty() ||
         Observe(path, *after).version.content != base->content;
}

Expected<void> Overlay::Rebase(OverlayChange& change, std::string_view text) {
  const std::lock_guard lock(changing_);
  const std::string draft = NewDraft();
  const ScopeExit drop_draft([&] { std::ignore = upper_->RemoveFile(draft); });
  const OpenMode mode{.write = true, .create = true, .permissions = change.after->mode};
  const StreamPtr out = SHUNT_TRY(upper_->Open({}, draft, mode));
  out->Write(text);
  SHUNT_TRY(upper_->Rename(draft, Upper(change.path)));
  // The agent has not seen the host's edits, and its next write must not undo them either.
  NoteRead(change.path, Observe(change.path, *change.after));
  change.after = upper_->Tree().At(out->Info().inode);
  change.conflicts = false;
  change.is_merged = true;
  return SetMark(change.path, Observe(*lower_, change.path, *change.before));
}

Expected<void> Overlay::Settle(std::span<const OverlayChange> applied) {
  const std::lock_guard lock(changing_);
  for (const OverlayChange& change : applied) {
    const std::optional<FileInfo> now = SHUNT_TRY(LowerInfo(change.path));
    if (!change.after || !now || change.after->is_directory()) continue;
    ObservedFile written = Observe(change.path, *change.after);
    written.version.status = StatusOf(*now);
    if (!change.is_merged) NoteRead(change.path, written);
    // A job may have it open, and have written more.
    SHUNT_TRY(SetMark(change.path, {written.version}));
  }

  const std::map<std::string, std::optional<Inode>> touched = Touched();
  const std::vector<OverlayChange> left = SHUNT_TRY(Compare());
  std::set<std::string_view> kept;
  const auto keep = [&](std::string_view path) {
    while (!path.empty() && kept.insert(path).second) path = Parent(path);
  };
  for (const OverlayChange& change : left) keep(change.path);
  for (const auto& [path, inode] : touched) {
    const bool is_pipe = inode && inode->type == FileType::kPipe;
    if (is_pipe || upper_->IsOpenForWriting(Upper(path))) keep(path);
    // Its mark would go on hiding what is forgotten below it. The rest has marks of its own.
    if (inode && inode->is_directory() &&
        SHUNT_TRY(LowerInfo(path)).value_or(FileInfo()).is_directory())
      std::ignore = upper_->RemoveFile(MarkOf(path));
  }
  for (const auto& [path, inode] : std::views::reverse(touched)) {
    if (kept.contains(path)) continue;
    Unmark(path);
    if (inode) SHUNT_TRY(RemoveUpperTree(path, inode->is_directory()));
  }
  ForgetOriginIfUnchanged();
  return {};
}

Expected<void> Overlay::Discard(std::string_view path) {
  const Locks locks = BeginChange({});
  const ScopeExit tidy([this] { ForgetOriginIfUnchanged(); });
  // A removed directory above it comes back. All else in it keeps a mark of its own.
  for (std::size_t end = path.find('/'); end != std::string_view::npos;
       end = path.find('/', end + 1)) {
    const std::string_view above = path.substr(0, end);
    const std::optional<FileInfo> lower = SHUNT_TRY(LowerInfo(above));
    if (!lower || !lower->is_directory() || !IsMarked(above)) continue;
    if (const Expected<Found> now = Find(above); now && !now->reached.info.is_directory())
      return Fail(ENOTDIR);
    SHUNT_TRY(upper_->RemoveFile(MarkOf(above)));
    SHUNT_TRY(CopyUp(above));
  }
  for (const std::string_view folder : {kMarks, kBases}) {
    for (const DirEntry& entry : upper_->List({}, folder).value_or(std::vector<DirEntry>())) {
      if (const std::string marked = AsPath(entry.name); IsAtOrBelow(marked, path)) Unmark(marked);
    }
  }
  const Expected<Found> found = Find(path);
  return found && found->in_upper
             ? RemoveUpperTree(std::string(path), found->reached.info.is_directory())
             : Expected<void>();
}

Expected<void> Overlay::RemoveUpperTree(const std::string& path, bool is_directory) {
  CheckStack();
  if (!is_directory) return upper_->RemoveFile(Upper(path));
  for (const DirEntry& entry : SHUNT_TRY(upper_->List({}, Upper(path)))) {
    SHUNT_TRY(RemoveUpperTree(Below(path, entry.name), entry.type == FileType::kDirectory));
  }
  return path.empty() ? Expected<void>() : upper_->RemoveDirectory(Upper(path));
}

void Overlay::ForgetOriginIfUnchanged() {
  const RamTree tree = upper_->Tree();
  state_->has_changes = std::ranges::any_of(std::array{kFiles, kMarks}, [&](std::string_view name) {
    return !tree.At(tree.At(RamTree::kRoot).entries.Find(name)->number).entries.empty();
  });
  if (state_->has_changes) return;
  std::ignore = upper_->RemoveFile(kOrigin);
  for (const DirEntry& entry : upper_->List({}, kMoves).value_or(std::vector<DirEntry>()))
    std::ignore = upper_->RemoveFile(Below(kMoves, entry.name));
}

}  // namespace shunt
