#include "vfs/dev.h"

#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/tasks/budget.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "vfs/file_stream.h"
#include "vfs/ram/file_data.h"

namespace shunt {
namespace {

constexpr std::uint64_t kDeviceNumber = (std::uint64_t{1} << 32) - 1;

enum class Kind : std::uint8_t { kDirectory, kLink, kNull, kZero, kFull, kRandom };

struct Node {
  std::string_view name;
  Kind kind;
  std::string_view target;
};

// Sorted, the root first.
constexpr std::array<Node, 10> kNodes{{
    {"", Kind::kDirectory},
    {"fd", Kind::kDirectory},
    {"full", Kind::kFull},
    {"null", Kind::kNull},
    {"random", Kind::kRandom},
    {"stderr", Kind::kLink, "fd/2"},
    {"stdin", Kind::kLink, "fd/0"},
    {"stdout", Kind::kLink, "fd/1"},
    {"urandom", Kind::kRandom},
    {"zero", Kind::kZero},
}};

const Node* FindNode(std::string_view name) {
  const auto* node = std::ranges::find(kNodes, name, &Node::name);
  return node != kNodes.end() ? node : nullptr;
}

FileInfo Describe(const Node& node, FileTime made) {
  FileInfo info{.type = FileType::kCharDevice,
                .mode = 0666,
                .size = node.target.size(),
                .device = kDeviceNumber,
                .inode = static_cast<std::uint64_t>(&node - kNodes.data()) + 1,
                .accessed = made,
                .modified = made,
                .changed = made};
  if (node.kind == Kind::kDirectory) {
    info.type = FileType::kDirectory;
    info.mode = 0555;
    info.links = 2;
  } else if (node.kind == Kind::kLink) {
    info.type = FileType::kSymlink;
    info.mode = 0777;
  }
  return info;
}

// Null unless `name` is the number of an open descriptor.
StreamPtr FindDescriptor(const Client& client, std::string_view name) {
  const std::optional<int> fd = ParseInteger<int>(name);
  if (client.fds == nullptr || !fd || std::to_string(*fd) != name) return nullptr;
  return client.fds->Get(*fd);
}

Chunk RandomBytes(std::size_t most) {
  std::string bytes(std::min<std::size_t>(most, 4096), '\0');
  const ssize_t count = TEMP_FAILURE_RETRY(getrandom(bytes.data(), bytes.size(), 0));
  if (count < 0) ThrowReadError({.code = errno});
  bytes.resize(count);
  return Chunk::Own(std::move(bytes));
}

class Device final : public Stream {
 public:
  Device(const Node& node, FileTime made, OpenMode mode) : node_(node), made_(made), mode_(mode) {}

  Chunk Read(std::size_t most, int delimiter) override {
    if (!mode_.read) ThrowReadError({.code = EBADF});
    if (node_.kind == Kind::kNull) return {};
    CheckBudget();
    return (node_.kind == Kind::kRandom ? RandomBytes(most) : Zeros(most))
        .TakeFront(most, delimiter);
  }

  void Write(std::string_view bytes) override {
    if (!mode_.write) ThrowWriteError({.code = EBADF});
    CheckBudget();
    if (node_.kind == Kind::kFull && !bytes.empty()) ThrowWriteError({.code = ENOSPC});
  }

  Expected<std::uint64_t> Seek(std::int64_t /*offset*/, Whence /*whence*/) override { return 0; }
  FileInfo Info() override { return Describe(node_, made_); }

 private:
  const Node& node_;
  const FileTime made_;
  const OpenMode mode_;
};

// Opening fd/N goes through the descriptor's stream, so it grants nothing that the caller does not
// hold.
class Dev final : public Backend {
 public:
  Expected<Reached> Lookup(const Client& client, std::string_view path) override {
    const Node* node = FindNode(TakeComponent(path));
    if (node == nullptr) return Reached{0, Describe(kNodes.front(), made_)};
    if (node->name == "fd") {
      const std::string_view number = TakeComponent(path);
      if (const StreamPtr stream = FindDescriptor(client, number)) {
        return Reached{node->name.size() + 1 + number.size(), stream->Info()};
      }
    }
    return Reached{node->name.size(), Describe(*node, made_)};
  }

  Expected<StreamPtr> Open(const Client& client, std::string_view path, OpenMode mode) override {
    if (const Node* node = FindNode(path)) return std::make_shared<Device>(*node, made_, mode);
    const StreamPtr stream = FindDescriptor(client, BaseName(path));
    if (stream == nullptr) return Fail(ENOENT);
    const auto file = std::dynamic_pointer_cast<FileStream>(stream);
    if (file == nullptr || (!mode.read && !mode.write)) return stream;
    const StreamPtr again = SHUNT_TRY(FileStream::OpenAgain(file, mode));
    return again != nullptr ? again : stream;
  }

  Expected<std::vector<DirEntry>> List(const Client& client, std::string_view path) override {
    std::vector<DirEntry> entries;
    if (path.empty()) {
      for (const Node& node : kNodes) {
        if (node.name.empty()) continue;
        entries.push_back({std::string(node.name), Describe(node, made_).type});
      }
    } else if (path != "fd") {
      return Fail(EOPNOTSUPP, "A directory cannot be listed through its descriptor");
    } else if (client.fds != nullptr) {
      for (const int fd : client.fds->OpenNumbers()) {
        entries.push_back({std::to_string(fd), (*client.fds)[fd].Info().type});
      }
      std::ranges::sort(entries, {}, &DirEntry::name);
    }
    return entries;
  }

  Expected<std::string> ReadLink(std::string_view path) override {
    const Node* node = FindNode(path);
    if (node == nullptr || node->kind != Kind::kLink) return Fail(EINVAL);
    return std::string(node->target);
  }

  // `touch /dev/null` works, as on Linux, though devices keep no times.
  Expected<void> SetAttributes(std::string_view /*path*/, const Attributes& attributes) override {
    if (attributes.mode) return Fail(EPERM);
    return {};
  }

  bool serves_devices() const override { return true; }

 private:
  const FileTime made_ = FileTime::Now();
};

}  // namespace

BackendPtr MakeDevBackend() { return std::make_shared<Dev>(); }

Stream& NullInput() {
  // Never destroyed: a job may still be running when the host exits.
  static Device& device = *new Device(*FindNode("null"), FileTime{}, kOpenRead);
  return device;
}

}  // namespace shunt
