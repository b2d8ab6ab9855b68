#include "vfs/resolve.h"

#include <algorithm>
#include <functional>

#include "base/tasks/budget.h"
#include "base/text/path.h"
#include "vfs/burst.h"

namespace shunt {
namespace {

constexpr int kMostLinks = 40;

bool HasComponent(std::string_view text) {
  return text.find_first_not_of('/') != std::string_view::npos;
}

std::string_view OrRoot(std::string_view path) { return path.empty() ? "/" : path; }

// The end of the component that follows the first `length` bytes.
std::size_t NextEnd(std::string_view path, std::size_t length) {
  return std::min(path.find('/', length + 1), path.size());
}

FileInfo ImpliedDirectory(std::string_view path, const FileInfo& nearest) {
  return {.type = FileType::kDirectory,
          .mode = 0755,
          .links = 2,
          .inode = (std::hash<std::string_view>{}(path) >> 33) + 1,
          .accessed = nearest.accessed,
          .modified = nearest.modified,
          .changed = nearest.changed};
}

}  // namespace

Expected<Resolved> Resolver::Resolve(std::string_view path, LastLink last) && {
  if (path.empty()) return Fail(ENOENT);
  if (path.size() > kLongestPath) return Fail(ENAMETOOLONG);
  if (path.contains('\0')) return Fail(EINVAL);
  if (!IsAbsolute(path) && HasComponent(caller_.cwd)) file_.path = NormalizePath("/", caller_.cwd);
  rest_ = path;

  while (true) {
    CheckBudget();
    const std::string_view stop = AppendNames();
    SHUNT_TRY(Descend());
    file_.exists = reached_ == file_.path.size();
    if (PassesHiddenPath()) return Fail(ENOENT);

    file_.trailing_slash = stop.empty() && !rest_.empty();
    const bool at_end = file_.exists && stop.empty();
    const bool needs_directory = !at_end || (file_.trailing_slash && last != LastLink::kKeep);
    if (file_.info.is_symlink() && (needs_directory || last == LastLink::kFollow)) {
      SHUNT_TRY(ExpandLink());
      continue;
    }
    if (needs_directory && !file_.info.is_directory()) return Stuck(ENOTDIR);
    if (at_end) break;
    if (!Permits(file_.info, Permission::kExecute)) return Stuck(EACCES);
    if (!file_.exists) {
      if (stop.empty() && NextEnd(file_.path, reached_) == file_.path.size()) break;
      return Stuck(ENOENT);
    }
    if (stop.size() > kLongestName) return Stuck(ENAMETOOLONG);

    file_.ending = stop == "." ? Resolved::Ending::kDot : Resolved::Ending::kDotDot;
    if (stop == ".." && !file_.path.empty()) file_.path.resize(file_.path.rfind('/'));
    TakeComponent(rest_);
  }
  if (file_.path.empty()) file_.path = "/";
  if (caller_.reached != nullptr) caller_.reached->push_back(file_.path);
  return std::move(file_);
}

// Returns the component that needs a look at the directory before it, and leaves it in `rest_`.
std::string_view Resolver::AppendNames() {
  while (true) {
    std::string_view after = rest_;
    const std::string_view name = TakeComponent(after);
    if (name.empty() || name == ".." || name.size() > kLongestName) return name;
    if (name != ".") {
      file_.path += '/';
      file_.path += name;
      file_.ending = Resolved::Ending::kName;
    } else if (!HasComponent(after)) {
      return name;
    }
    rest_ = after;
  }
}

Expected<void> Resolver::Descend() {
  const std::string_view path = OrRoot(file_.path);
  if (const Mount* above = surroundings_ != nullptr ? surroundings_->Above(path) : nullptr)
    return DescendIn(*above, path);
  SHUNT_TRY(DescendIn(mounts_.Find(path), path));
  ImplyPinned(path);
  if (surroundings_ == nullptr || reached_ == file_.path.size() || !file_.info.is_directory())
    return {};
  const Mount* system = surroundings_->Below(path, reached_);
  return system != nullptr ? TrySystem(*system, path) : Expected<void>();
}

Expected<void> Resolver::DescendIn(const Mount& mount, std::string_view path) {
  file_.server = &ServerFor(caller_, mount.backend);
  const Reached reached = SHUNT_TRY(file_.server->Lookup(client_, mount.Relative(path)));
  const std::size_t root_length = mount.path.size() == 1 ? 0 : mount.path.size();
  reached_ = reached.length == 0 ? root_length : root_length + 1 + reached.length;
  file_.mount = &mount;
  file_.info = reached.info;
  file_.implied = false;
  return {};
}

void Resolver::ImplyPinned(std::string_view path) {
  const std::size_t pinned = mounts_.PinnedLength(path);
  if (pinned <= file_.mount->path.size() || reached_ > pinned) return;
  if (reached_ < pinned || !file_.info.is_directory()) {
    file_.info = ImpliedDirectory(path.substr(0, pinned), file_.info);
    file_.implied = true;
    reached_ = pinned;
  }
}

// The system's files serve a path if they hold more of it than the workspace does.
Expected<void> Resolver::TrySystem(const Mount& system, std::string_view path) {
  Backend& server = ServerFor(caller_, system.backend);
  const Reached host = SHUNT_TRY(server.Lookup({}, path.substr(1)));
  if (host.length == 0) return {};
  const std::size_t length = host.length + 1;
  if (length <= reached_) {
    // The workspace may have a directory /lib, while the host's is a link.
    if (!host.info.is_symlink()) return {};
    const std::string_view link = path.substr(0, length);
    std::string onward = NormalizePath(DirName(link), SHUNT_TRY(server.ReadLink(link.substr(1))));
    onward += path.substr(length, NextEnd(path, reached_) - length);
    if (SHUNT_TRY(server.Lookup({}, onward.substr(1))).length + 1 < onward.size()) return {};
  }
  reached_ = length;
  file_.implied = host.is_passage;
  if (host.is_passage) {
    file_.info = ImpliedDirectory(path.substr(0, length), file_.info);
    file_.info.mode = host.info.mode;
    file_.info.is_system = true;
  } else {
    file_.info = host.info;
    file_.mount = &system;
    file_.server = &server;
  }
  return {};
}

// Includes the name that is missing, so that it cannot be created either.
bool Resolver::PassesHiddenPath() const {
  if (gate_ == nullptr || !gate_->hides_paths() || !file_.is_governed()) return false;
  const std::string_view path = file_.path;
  const std::size_t end = file_.info.is_directory() ? NextEnd(path, reached_) : reached_;
  for (std::size_t length = 0; length < end;) {
    length = NextEnd(path, length);
    if (gate_->Hides(path.substr(0, length))) return true;
  }
  return false;
}

Expected<void> Resolver::ExpandLink() {
  if (++links_ > kMostLinks) return Fail(ELOOP);
  const std::string_view link = std::string_view(file_.path).substr(0, reached_);
  Expected<std::string> target = file_.backend().ReadLink(file_.mount->Relative(link));
  if (!target) {
    // If it has been replaced meanwhile, the next turn looks again.
    if (target.error().code == EINVAL) return {};
    return std::unexpected(std::move(target.error()));
  }
  const bool absolute = IsAbsolute(*target);
  target->append(file_.path, reached_);
  if (!rest_.empty()) target->append("/").append(rest_);
  expanded_ = *std::move(target);
  rest_ = expanded_;
  file_.path.resize(absolute ? 0 : link.rfind('/'));
  return {};
}

// Why a path breaks off tells what a directory holds, so the gate's refusal comes first.
std::unexpected<Error> Resolver::Stuck(int code) const {
  if (gate_ != nullptr && file_.is_governed() && !file_.is_passage()) {
    const std::string_view path = file_.path;
    const std::size_t end = file_.info.is_directory() ? NextEnd(path, reached_) : reached_;
    const std::string_view place = OrRoot(path.substr(0, end));
    // The probe asks nobody, and only the second call records why the path is refused.
    if (!gate_->Admit(caller_, FileOp::kStat, place, /*probing=*/true)) {
      const Expected<void> admitted =
          gate_->Admit(caller_, FileOp::kStat, place, /*probing=*/false);
      if (!admitted) return std::unexpected(admitted.error());
    }
  }
  return Fail(code);
}

}  // namespace shunt
