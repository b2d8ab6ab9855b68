#include "vfs/disk/system_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <climits>
#include <optional>

#include "base/io/memory_stream.h"
#include "base/text/path.h"
#include "vfs/disk/disk_file.h"
#include "vfs/disk/recent_directories.h"

namespace shunt {
namespace {

using Kind = SystemEntry::Kind;

constexpr std::uint64_t kSuppliedDevice = (std::uint64_t{1} << 32) - 2;

struct Node {
  std::optional<SystemEntry> entry;  // None on the way to one.
  std::map<std::string, Node, std::less<>> children;
};

// How far the entries let a path go.
struct Route {
  const Node* node;      // The last that the path names, or null below the nodes.
  std::size_t length;    // Of the part of the path that may exist.
  std::size_t passages;  // Of the part before the first entry.
  std::optional<Kind> kind;
};

class SystemFiles final : public Backend {
 public:
  explicit SystemFiles(std::shared_ptr<const Node> root) : root_(std::move(root)) {}

  std::unique_ptr<Backend> ForBurst() override {
    auto files = std::make_unique<SystemFiles>(root_);
    files->host_root_ = OpenOnHost("", O_PATH | O_DIRECTORY).value_or(UniqueFd());
    files->recent_.emplace(files->host_root_.get());
    return files;
  }

  Expected<Reached> Lookup(const Client& /*client*/, std::string_view path) override {
    const Route route = Follow(path);
    std::string_view part = path.substr(0, route.length);
    if (route.kind == Kind::kText || route.kind == Kind::kLink)
      return Reached{part.size(), DescribeSupplied(part, *route.node->entry)};
    if (const auto parent = part.size() > route.passages ? ReachParent(part) : nullptr) {
      const Expected<FileInfo> info = StatAt(parent->fd.get(), std::string(BaseName(part)).c_str());
      if (info) return Reached{part.size(), AsSeen(*info, *route.kind)};
      part = Parent(part);
    }
    // The kernel refuses a link on the way, so the search goes back to that.
    for (; part.size() > route.passages; part = Parent(part)) {
      const Expected<UniqueFd> fd = OpenOnHost(part, O_PATH | O_NOFOLLOW);
      if (fd) return Reached{part.size(), AsSeen(SHUNT_TRY(StatAt(fd->get())), *route.kind)};
    }
    return Reached{part.size(), DescribePassage(part), /*is_passage=*/true};
  }

  Expected<StreamPtr> Open(const Client& /*client*/, std::string_view path,
                           OpenMode mode) override {
    if (mode.write || mode.truncate) return Fail(EROFS);
    const Route route = Follow(path);
    if (route.length < path.size() || !route.kind) return Fail(ENOENT);
    if (route.kind == Kind::kText) return MakeTextSource(route.node->entry->text);
    constexpr int kFlags = O_RDONLY | O_NONBLOCK | O_NOCTTY;
    const auto parent = ReachParent(path);
    return OpenSystemFile(SHUNT_TRY(
        parent != nullptr ? OpenBeneath(parent->fd.get(), std::string(BaseName(path)), kFlags)
                          : OpenOnHost(path, kFlags)));
  }

  Expected<std::vector<DirEntry>> List(const Client& /*client*/, std::string_view path) override {
    const Route route = Follow(path);
    if (route.length < path.size()) return Fail(ENOENT);
    std::vector<DirEntry> entries;
    if (route.kind)
      entries = SHUNT_TRY(ListDirectory(SHUNT_TRY(OpenOnHost(path, O_RDONLY | O_DIRECTORY))));
    if (route.node == nullptr) return entries;
    std::erase_if(entries,
                  [&](const DirEntry& entry) { return route.node->children.contains(entry.name); });
    for (const auto& [name, child] : route.node->children) {
      const std::string below = JoinPath(path, name);
      const Reached reached = SHUNT_TRY(Lookup({}, below));
      if (reached.length == below.size()) entries.push_back({name, reached.info.type});
    }
    std::ranges::sort(entries, {}, &DirEntry::name);
    return entries;
  }

  Expected<std::string> ReadLink(std::string_view path) override {
    const Route route = Follow(path);
    if (route.length < path.size() || !route.kind) return Fail(ENOENT);
    if (route.kind == Kind::kLink) return route.node->entry->text;
    std::array<char, PATH_MAX> target;
    const UniqueFd link = SHUNT_TRY(OpenOnHost(path, O_PATH | O_NOFOLLOW));
    const ssize_t size = readlinkat(link.get(), "", target.data(), target.size());
    if (size < 0) return Fail(EINVAL);
    return std::string(target.data(), size);
  }

 private:
  static std::string_view Parent(std::string_view path) {
    return path.contains('/') ? path.substr(0, path.rfind('/')) : "";
  }

  static Expected<UniqueFd> OpenOnHost(std::string_view path, int flags) {
    return OpenWithoutLinks(JoinPath("/", path), flags);
  }

  std::shared_ptr<const RecentDirectories::Held> ReachParent(std::string_view path) {
    return recent_ ? recent_->Jump(Parent(path)) : nullptr;
  }

  Route Follow(std::string_view path) const {
    Route route{root_.get(), 0, 0};
    for (std::string_view rest = path; !rest.empty();) {
      const auto child = route.node->children.find(TakeComponent(rest));
      if (child == route.node->children.end()) {
        if (route.kind != Kind::kPackaged && route.kind != Kind::kChosen) return route;
        return {nullptr, path.size(), route.passages, route.kind};
      }
      const std::optional<SystemEntry>& entry = child->second.entry;
      if (entry && entry->kind == Kind::kMasked) return route;
      route.node = &child->second;
      route.length = path.size() - rest.size();
      if (entry) route.kind = entry->kind;
      if (!route.kind) route.passages = route.length;
    }
    return route;
  }

  // The view takes the owner's bits for the session's.
  static FileInfo AsSeen(FileInfo info, Kind kind) {
    info.is_system = true;
    if (kind != Kind::kPackaged) return info;
    const std::uint32_t denied = ~info.mode & (S_IROTH | S_IXOTH);
    info.mode &= ~(denied << 6);
    return info;
  }

  static FileInfo DescribeSupplied(std::string_view path, const SystemEntry& entry) {
    const bool is_link = entry.kind == Kind::kLink;
    return {.type = is_link ? FileType::kSymlink : FileType::kRegular,
            .is_system = true,
            .mode = is_link ? 0777U : 0644U,
            .size = entry.text.size(),
            .device = kSuppliedDevice,
            .inode = std::hash<std::string_view>{}(path) >> 33};
  }

  // Others, such as the way to a Python in someone's home, are no reason to keep the name from use.
  static FileInfo DescribePassage(std::string_view path) {
    const bool is_systems = path == "usr" || path == "etc";
    return {.type = FileType::kDirectory, .is_system = true, .mode = is_systems ? 0555U : 0755U};
  }

  const std::shared_ptr<const Node> root_;
  // Only for a burst.
  UniqueFd host_root_;
  std::optional<RecentDirectories> recent_;
};

}  // namespace

BackendPtr MakeSystemFiles(const SystemEntries& entries) {
  auto root = std::make_shared<Node>();
  for (const auto& [path, entry] : entries) {
    Node* node = root.get();
    for (std::string_view rest = path; !rest.empty();)
      node = &node->children[std::string(TakeComponent(rest))];
    node->entry = entry;
  }
  return std::make_shared<SystemFiles>(std::move(root));
}

}  // namespace shunt
