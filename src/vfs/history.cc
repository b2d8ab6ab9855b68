#include "vfs/history.h"

#include "base/tasks/budget.h"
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

// The text as it was when the file was opened.
class HistoryFile final : public FileStream {
 public:
  explicit HistoryFile(std::string text)
      : FileStream(kOpenRead), charge_(text.size()), text_(Chunk::Own(std::move(text))) {}

  FileInfo Info() override { return Describe(text_.bytes.size()); }

 private:
  Expected<Chunk> ReadAt(std::uint64_t offset, std::size_t /*wanted*/) override {
    if (offset >= text_.bytes.size()) return Chunk();
    return Chunk{text_.bytes.substr(offset), text_.owner};
  }

  const MemoryCharge charge_;
  const Chunk text_;
};

class History final : public Backend {
 public:
  Expected<Reached> Lookup(const Client& client, std::string_view /*path*/) override {
    return Reached{0, Describe(TextOf(client).size())};
  }

  Expected<StreamPtr> Open(const Client& client, std::string_view /*path*/,
                           OpenMode mode) override {
    if (mode.write) return Fail(EROFS);
    return std::make_shared<HistoryFile>(TextOf(client));
  }
};

}  // namespace

BackendPtr MakeHistoryBackend() { return std::make_shared<History>(); }

}  // namespace shunt
