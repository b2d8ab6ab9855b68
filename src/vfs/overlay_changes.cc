// Listing, applying and discarding what an overlay has changed.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/random_id.h"
#include "base/reader.h"
#include "vfs/overlay.h"

namespace shunt {
namespace {

// An agent's set-user-ID bit must not reach the host.
constexpr std::uint32_t kAppliedBits = 0777;

bool IsAtOrBelow(std::string_view path, std::string_view top) {
  return top.empty() ||
         (path.starts_with(top) && (path.size() == top.size() || path[top.size()] == '/'));
}

template <typename Visit>
void ForEachPiece(const FileData& data, Visit visit) {
  for (std::uint64_t offset = 0; offset < data.size();) {
    const Chunk chunk = data.Read(offset);
    offset += chunk.bytes.size();
    visit(chunk.bytes);
  }
}

Result<bool> HasSameContent(Backend& lower, const OverlayChange& change) {
  if (change.before->is_directory()) return true;
  if (change.before->is_symlink())
    return SHUNT_TRY(lower.ReadLink(change.path)) == ReadAfter(change);
  if (change.before->size != change.after->data.size()) return false;
  try {
    Reader in(SHUNT_TRY(lower.Open({}, change.path, kOpenRead)));
    bool same = true;
    ForEachPiece(change.after->data, [&](std::string_view bytes) {
      same = same && in.NextBytes(bytes.size()) == bytes;
    });
    return same;
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }
}

Result<bool> Differs(Backend& lower, const OverlayChange& change) {
  if (!change.before || !change.after) return change.before || change.after;
  if (change.before->type != change.after->type || change.before->mode != change.after->mode)
    return true;
  return !SHUNT_TRY(HasSameContent(lower, change));
}

Result<void> WriteDraft(Backend& lower, const std::string& draft, const OverlayChange& change) {
  const Inode& inode = *change.after;
  if (inode.type == FileType::kSymlink) return lower.Symlink(ReadAfter(change), draft);
  try {
    const StreamPtr out = SHUNT_TRY(lower.Open(
        {}, draft, {.write = true, .create = true, .exclusive = true, .permissions = 0600}));
    ForEachPiece(inode.data, [&](std::string_view bytes) { out->Write(bytes); });
    SHUNT_TRY(out->Commit());
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }
  return lower.SetAttributes(draft, {.mode = inode.mode & kAppliedBits});
}

// The first of the three passes, from the deepest path up: what is gone, or in a new kind's way.
Result<void> ClearAway(Backend& lower, const OverlayChange& change) {
  if (!change.before ||
      (change.after && change.after->is_directory() == change.before->is_directory()))
    return {};
  return change.before->is_directory() ? lower.RemoveDirectory(change.path)
                                       : lower.RemoveFile(change.path);
}

Result<void> Create(Backend& lower, const OverlayChange& change) {
  if (!change.after) return {};
  if (change.after->is_directory()) {
    return change.before && change.before->is_directory() ? Result<void>()
                                                          : lower.MakeDirectory(change.path, 0700);
  }
  const std::string draft =
      change.path.substr(0, change.path.rfind('/') + 1) + ".shunt-" + RandomHex(8);
  Result<void> done = WriteDraft(lower, draft, change);
  if (done) done = lower.Rename(draft, change.path);
  if (!done) std::ignore = lower.RemoveFile(draft);
  return done;
}

// Last, since a directory's mode may forbid filling it.
Result<void> SetDirectoryMode(Backend& lower, const OverlayChange& change) {
  if (!change.after || !change.after->is_directory()) return {};
  return lower.SetAttributes(change.path, {.mode = change.after->mode});
}

}  // namespace

Result<std::string> ReadBefore(Backend& lower, const OverlayChange& change) {
  if (change.before && change.before->is_symlink()) return lower.ReadLink(change.path);
  if (!change.before || !change.before->is_regular()) return "";
  try {
    return Reader(SHUNT_TRY(lower.Open({}, change.path, kOpenRead))).ReadAll();
  } catch (const StreamError& failure) {
    return std::unexpected(failure.error);
  }
}

std::string ReadAfter(const OverlayChange& change) {
  std::string bytes;
  if (change.after)
    ForEachPiece(change.after->data, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

Result<std::vector<OverlayChange>> Overlay::Changes() {
  const std::lock_guard lock(changing_);
  return Compare();
}

Result<std::vector<OverlayChange>> Overlay::Compare() {
  const RamTree tree = upper_->Tree();
  const auto& top = tree.At(RamTree::kRoot).entries;
  std::map<std::string, const Inode*> touched;
  tree.At(top.Find(kMarks)->number)
      .entries.ForEach([&](std::string name, const RamEntry& /*mark*/) {
        std::ranges::replace(name, '\0', '/');
        touched.emplace(std::move(name), nullptr);
      });
  std::vector<std::pair<std::string, InodeNumber>> directories{{"", top.Find(kFiles)->number}};
  while (!directories.empty()) {
    const auto directory = std::move(directories.back());
    directories.pop_back();
    tree.At(directory.second).entries.ForEach([&](const std::string& name, const RamEntry& entry) {
      touched[Below(directory.first, name)] = &tree.At(entry.number);
      if (entry.type == FileType::kDirectory)
        directories.emplace_back(Below(directory.first, name), entry.number);
    });
  }

  std::vector<OverlayChange> changes;
  for (const auto& [path, inode] : touched) {
    CheckBudget();
    OverlayChange change{path, SHUNT_TRY(LowerInfo(path)),
                         inode != nullptr ? std::optional(*inode) : std::nullopt};
    if (!SHUNT_TRY(Differs(*lower_, change))) continue;
    const bool stays_directory =
        change.before && change.before->is_directory() && inode != nullptr && inode->is_directory();
    change.conflicts = !stays_directory && upper_->ReadLink(MarkOf(path)).value_or("") !=
                                               (change.before ? Fingerprint(*change.before) : "");
    changes.push_back(std::move(change));
  }
  return changes;
}

Result<std::vector<std::string>> Overlay::Apply(const std::vector<OverlayChange>& changes) {
  const std::lock_guard lock(changing_);
  std::map<std::string_view, std::string> refused;
  const auto pass = [&](const OverlayChange& change,
                        Result<void> (*step)(Backend&, const OverlayChange&)) {
    if (change.conflicts) refused.emplace(change.path, "the host has changed it meanwhile");
    if (refused.contains(change.path)) return;
    if (const Result<void> done = step(*lower_, change); !done)
      refused.emplace(change.path, done.error().Message());
  };
  std::for_each(changes.rbegin(), changes.rend(),
                [&](const OverlayChange& change) { pass(change, ClearAway); });
  for (const OverlayChange& change : changes) pass(change, Create);
  std::for_each(changes.rbegin(), changes.rend(),
                [&](const OverlayChange& change) { pass(change, SetDirectoryMode); });

  // What now equals the lower backend is read from there again.
  const std::vector<OverlayChange> left = SHUNT_TRY(Compare());
  std::set<std::string_view> unsettled;
  for (const OverlayChange& change : left) {
    for (std::string_view path = change.path; !path.empty(); path = Parent(path))
      unsettled.insert(path);
  }
  if (left.empty()) SHUNT_TRY(Forget(""));
  for (const OverlayChange& change : changes) {
    // It fails below a directory that is still to be replaced, where there is nothing to forget.
    if (!left.empty() && !unsettled.contains(change.path)) std::ignore = Forget(change.path);
  }
  std::vector<std::string> messages;
  messages.reserve(refused.size());
  for (const auto& [path, why] : refused) messages.push_back(fmt::format("{}: {}", path, why));
  return messages;
}

Result<void> Overlay::Discard(std::string_view path) {
  const std::lock_guard lock(changing_);
  return Forget(path);
}

Result<void> Overlay::Forget(std::string_view path) {
  // A removed directory above it comes back. All else in it keeps a mark of its own.
  for (std::size_t end = path.find('/'); end != std::string_view::npos;
       end = path.find('/', end + 1)) {
    const std::string_view above = path.substr(0, end);
    const std::optional<FileInfo> lower = SHUNT_TRY(LowerInfo(above));
    if (!lower || !lower->is_directory() || !IsMarked(above)) continue;
    if (const Result<Found> now = Find(above); now && !now->reached.info.is_directory())
      return Fail(ENOTDIR);
    SHUNT_TRY(upper_->RemoveFile(MarkOf(above)));
    SHUNT_TRY(CopyUp(above));
  }
  const std::optional<FileInfo> lower = SHUNT_TRY(LowerInfo(path));
  if (lower && !lower->is_directory()) {
    std::ignore = upper_->RemoveFile(MarkOf(path));
  } else {
    for (DirEntry& mark : SHUNT_TRY(upper_->List({}, kMarks))) {
      std::ranges::replace(mark.name, '\0', '/');
      if (IsAtOrBelow(mark.name, path)) SHUNT_TRY(upper_->RemoveFile(MarkOf(mark.name)));
    }
  }
  const Result<Found> found = Find(path);
  return found && found->in_upper
             ? RemoveUpperTree(std::string(path), found->reached.info.is_directory())
             : Result<void>();
}

Result<void> Overlay::RemoveUpperTree(const std::string& path, bool is_directory) {
  CheckStack();
  if (!is_directory) return upper_->RemoveFile(Upper(path));
  for (const DirEntry& entry : SHUNT_TRY(upper_->List({}, Upper(path)))) {
    SHUNT_TRY(RemoveUpperTree(Below(path, entry.name), entry.type == FileType::kDirectory));
  }
  return path.empty() ? Result<void>() : upper_->RemoveDirectory(Upper(path));
}

}  // namespace shunt
