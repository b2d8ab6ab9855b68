#include "runtime/fuse/handles.h"

#include <dirent.h>
#include <sys/stat.h>

#include "runtime/fuse/message.h"

namespace shunt::runtime::fuse {

Expected<std::string> OpenFile::Read(std::uint64_t offset, std::size_t size) const {
  SHUNT_TRY(stream->Seek(static_cast<std::int64_t>(offset), Stream::Whence::kStart));
  // The kernel takes a short answer for the end of the file.
  std::string bytes;
  while (bytes.size() < size) {
    const Chunk chunk = stream->Read(size - bytes.size(), Stream::kNoDelimiter);
    if (chunk.bytes.empty()) break;
    bytes += chunk.bytes;
  }
  return bytes;
}

Expected<void> OpenFile::Write(std::optional<std::uint64_t> offset, std::string_view bytes) {
  SHUNT_TRY(stream->Seek(static_cast<std::int64_t>(offset.value_or(0)),
                         offset ? Stream::Whence::kStart : Stream::Whence::kEnd));
  changed = true;
  stream->Write(bytes);
  return {};
}

Expected<void> OpenFile::Resize(std::uint64_t size) {
  changed = true;
  return stream->Resize(size);
}

Expected<void> OpenFile::Commit() {
  return std::exchange(changed, false) ? stream->Commit() : Expected<void>();
}

void Listing::Reset(std::vector<DirEntry> entries) {
  entries.insert(entries.begin(), {{".", FileType::kDirectory}, {"..", FileType::kDirectory}});
  std::size_t bytes = 0;
  for (const DirEntry& entry : entries) bytes += sizeof entry + entry.name.size();
  memory_.Set(bytes);
  entries_ = std::move(entries);
}

std::string Listing::Encode(std::uint64_t offset, std::size_t size) const {
  // A listing has no inode numbers, and libc would skip an entry whose number is 0.
  constexpr std::uint64_t kUnknownInode = 0xffffffff;
  // fuse_dirent without its flexible array.
  struct Head {
    std::uint64_t inode, next;
    std::uint32_t name_size, type;
  };
  static_assert(sizeof(Head) == FUSE_NAME_OFFSET);

  std::string bytes;
  for (std::uint64_t i = offset; i < entries_.size(); ++i) {
    const auto& [name, type, inode] = entries_[i];
    const std::size_t end = bytes.size() + FUSE_DIRENT_ALIGN(sizeof(Head) + name.size());
    if (end > size) break;
    bytes += BytesOf(Head{kUnknownInode, i + 1, static_cast<std::uint32_t>(name.size()),
                          IFTODT(TypeBits(type))});
    bytes += name;
    bytes.resize(end);
  }
  return bytes;
}

std::uint32_t TypeBits(FileType type) {
  switch (type) {
    case FileType::kRegular: return S_IFREG;
    case FileType::kDirectory: return S_IFDIR;
    case FileType::kSymlink: return S_IFLNK;
    case FileType::kCharDevice: return S_IFCHR;
    case FileType::kBlockDevice: return S_IFBLK;
    case FileType::kPipe: return S_IFIFO;
    case FileType::kSocket: return S_IFSOCK;
  }
  return 0;
}

}  // namespace shunt::runtime::fuse
