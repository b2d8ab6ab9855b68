#include "vfs/ram/lent_data.h"

#include <algorithm>

namespace shunt {
namespace {

bool Holds(const FileData& data, std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const Chunk chunk = data.Read(offset);
    const std::string_view part = chunk.bytes.substr(0, bytes.size());
    if (part.empty() || !bytes.starts_with(part)) return false;
    bytes.remove_prefix(part.size());
    offset += part.size();
  }
  return true;
}

}  // namespace

Expected<LentData> LentData::From(const Inode& inode) {
  MemoryFile file = SHUNT_TRY(MemoryFile::Create());
  SHUNT_TRY(file.Resize(inode.data.size()));
  Expected<std::uint64_t> copied;
  inode.data.CompareWith({}, [&](std::uint64_t offset, std::string_view bytes) {
    if (copied) copied = file.Write(offset, bytes);
  });
  SHUNT_TRY(copied);
  file.ForgetWrites();
  return LentData(std::move(file));
}

// The kernel's clock for files lags ours by up to a tick, and a file must not get older.
std::optional<FileTime> LentData::WrittenAt(const MemoryFile::Status& status) const {
  if (!status.written) return std::nullopt;
  return std::max(*status.written, settled_);
}

void LentData::Describe(FileInfo& info) const {
  const MemoryFile::Status status = file_.status();
  info.size = status.size;
  info.blocks = RamTree::BlocksFor(status.stored);
  if (const std::optional<FileTime> written = WrittenAt(status)) {
    info.modified = *written;
    info.changed = std::max(info.changed, *written);
  }
}

void LentData::SettleTimes(Inode& inode) {
  if (const std::optional<FileTime> written = WrittenAt(file_.status())) inode.Touch(*written);
  file_.ForgetWrites();
  settled_ = FileTime::Now();
}

void LentData::Charge(const Inode& inode, StorageShare& storage) {
  const std::size_t stored = file_.status().stored;
  const std::size_t growth = stored - std::min(stored, inode.data.stored());
  if (growth > charged_) storage.Take(growth - charged_);
  if (growth < charged_) storage.Give(charged_ - growth);
  charged_ = growth;
}

void LentData::CopyStretch(std::uint64_t start, std::uint64_t end, FileData& data,
                           StorageShare& storage) const {
  while (start < end) {
    const std::size_t size =
        std::min(end - start, FileData::kPageSize - start % FileData::kPageSize);
    const std::string bytes = file_.Read(start, size).value_or("");
    if (!Holds(data, start, bytes)) data.Write(start, bytes, storage);
    start += size;
  }
}

void LentData::CopyTo(Inode& inode, StorageShare& storage) const {
  const MemoryFile::Status status = file_.status();
  if (const std::optional<FileTime> written = WrittenAt(status)) {
    inode.modified = *written;
    inode.changed = std::max(inode.changed, *written);
  }
  FileData& data = inode.data;
  if (status.size < data.size()) data.Resize(status.size, storage);
  if (status.stored < status.size) {
    // What the inode holds may have become a hole.
    FileData(data).CompareWith({}, [&](std::uint64_t offset, std::string_view bytes) {
      CopyStretch(offset, offset + bytes.size(), data, storage);
    });
  }
  file_.ForEachStretch([&](std::uint64_t start, std::uint64_t end) {
    CopyStretch(start, std::min(end, status.size), data, storage);
  });
  data.Resize(status.size, storage);
}

}  // namespace shunt
