#include "vfs/history.h"

#include "vfs/file_stream.h"

namespace shunt {
namespace {

constexpr std::uint64_t kHistoryDevice = (std::uint64_t{1} << 32) - 2;

std::string TextOf(const Client& client) {
  return client.history != nullptr ? client.history->HistoryText() : std::string();
}

FileInfo Describe(std::size_t size) {
  const FileTime now = FileTime::Now();
  return {.mode = 0444,
          .size = size,
          .blocks = (size + 511) / 512,
          .device = kHistoryDevice,
          .inode = 1,
          .accessed = now,
          .modified = now,
          .changed = now};
}

class History final : public Backend {
 public:
  Expected<Reached> Lookup(const Client& client, std::string_view /*path*/) override {
    return Reached{0, Describe(TextOf(client).size())};
  }

  Expected<StreamPtr> Open(const Client& client, std::string_view /*path*/,
                           OpenMode mode) override {
    if (mode.write) return Fail(EROFS);
    const Chunk text = Chunk::Own(TextOf(client));
    return OpenCopy(Describe(text.bytes.size()), text, MemoryCharge(text.bytes.size()));
  }
};

}  // namespace

BackendPtr MakeHistoryBackend() { return std::make_shared<History>(); }

}  // namespace shunt
