// A command's /dev: the harmless devices, and the terminals that it makes.
#include <fcntl.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <map>

#include "base/text/path.h"
#include "runtime/sandbox/broker/own_files.h"
#include "vfs/disk/disk_file.h"

namespace shunt::runtime::sandbox {
namespace {

struct Node {
  std::string_view name;
  FileType type;
  std::string_view target;
};

// Sorted.
constexpr auto kNodes = std::to_array<Node>({
    {"fd", FileType::kSymlink, "/proc/self/fd"},
    {"full", FileType::kCharDevice},
    {"null", FileType::kCharDevice},
    {"ptmx", FileType::kCharDevice},
    {"pts", FileType::kDirectory},
    {"random", FileType::kCharDevice},
    {"shm", FileType::kDirectory},
    {"stderr", FileType::kSymlink, "/proc/self/fd/2"},
    {"stdin", FileType::kSymlink, "/proc/self/fd/0"},
    {"stdout", FileType::kSymlink, "/proc/self/fd/1"},
    {"tty", FileType::kCharDevice},
    {"urandom", FileType::kCharDevice},
    {"zero", FileType::kCharDevice},
});

const Node* FindNode(std::string_view name) {
  const auto* node = std::ranges::find(kNodes, name, &Node::name);
  return node != kNodes.end() ? node : nullptr;
}

class DeviceFiles final : public Backend {
 public:
  Expected<Reached> Lookup(const Client& /*client*/, std::string_view path) override {
    const Node* node = FindNode(TakeComponent(path));
    if (node == nullptr) return Reached{0, DescribeMadeUp(FileType::kDirectory)};
    if (const auto terminal = terminals_.find(TakeComponent(path));
        node->name == "pts" && terminal != terminals_.end()) {
      return Reached{node->name.size() + 1 + terminal->first.size(),
                     SHUNT_TRY(StatAt(terminal->second.get()))};
    }
    FileInfo info = DescribeMadeUp(node->type);
    if (node->type == FileType::kCharDevice) {
      // As the host has it, so that it is the same file as its descriptor.
      info = StatAt(AT_FDCWD, JoinPath("/dev", node->name).c_str()).value_or(info);
      info.type = node->type;
      info.mode = 0666;
    }
    return Reached{node->name.size(), info};
  }

  Expected<StreamPtr> Open(const Client& /*client*/, std::string_view path,
                           OpenMode mode) override {
    const int flags = AccessFlags(mode) | O_NOCTTY | O_CLOEXEC;
    if (const auto terminal = terminals_.find(BaseName(path)); terminal != terminals_.end())
      return WrapDescriptor(SHUNT_TRY(Reopen(terminal->second.get(), flags)));
    const Node* node = FindNode(path);
    if (node == nullptr) return Fail(EACCES);
    if (node->name == "tty") return Fail(ENXIO);
    UniqueFd device(open(JoinPath("/dev", node->name).c_str(), flags));
    if (!device) return Fail(errno);
    if (node->name == "ptmx") SHUNT_TRY(AddTerminal(device.get()));
    return WrapDescriptor(std::move(device));
  }

  Expected<std::vector<DirEntry>> List(const Client& /*client*/, std::string_view path) override {
    std::vector<DirEntry> entries;
    if (path.empty()) {
      for (const Node& node : kNodes) entries.push_back({std::string(node.name), node.type});
    } else {
      for (const auto& [name, fd] : terminals_) entries.push_back({name, FileType::kCharDevice});
    }
    return entries;
  }

  Expected<std::string> ReadLink(std::string_view path) override {
    const Node* node = FindNode(path);
    if (node == nullptr || node->target.empty()) return Fail(EINVAL);
    return std::string(node->target);
  }

  // So that `touch /dev/null` works.
  Expected<void> SetAttributes(std::string_view /*path*/, const Attributes& attributes) override {
    return attributes.mode ? Fail(EPERM) : Expected<void>();
  }

  bool serves_devices() const override { return true; }

 private:
  // It is held by O_PATH, so that it opens nothing once the host has given its number to another.
  Expected<void> AddTerminal(int master) {
    constexpr std::size_t kMostTerminals = 64;
    std::erase_if(terminals_, [](const auto& terminal) {
      return StatAt(terminal.second.get()).value_or(FileInfo()).links == 0;
    });
    if (terminals_.size() >= kMostTerminals) return Fail(ENOSPC);
    unsigned number = 0;
    SHUNT_TRY(Checked(ioctl(master, TIOCGPTN, &number)));
    UniqueFd peer(ioctl(master, TIOCGPTPEER, O_PATH | O_CLOEXEC));
    if (!peer) return Fail(errno);
    terminals_[std::to_string(number)] = std::move(peer);
    return {};
  }

  std::map<std::string, UniqueFd, std::less<>> terminals_;
};

}  // namespace

BackendPtr MakeDeviceFiles() { return std::make_shared<DeviceFiles>(); }

}  // namespace shunt::runtime::sandbox
