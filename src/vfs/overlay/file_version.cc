#include "vfs/overlay/file_version.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>

#include "base/crc32.h"
#include "base/formats/fields.h"
#include "base/formats/git_index.h"
#include "base/io/reader.h"
#include "base/text/text.h"

namespace shunt {
namespace {

constexpr std::uint64_t kLargestSummed = 32 << 20;
constexpr std::uint64_t kLargestText = 1 << 20;

// The agent cannot choose the host's bytes, so two fast checksums do.
class Observer {
 public:
  Observer(std::string_view path, FileType type, std::uint64_t size)
      : type_(type), is_index_(IsGitIndex(path)), keeps_bytes_(is_index_ || size <= kLargestText) {}

  void Add(std::string_view bytes) { keeps_bytes_ ? void(bytes_ += bytes) : Sum(bytes); }

  ObservedFile Finish(std::string status) {
    if (is_index_) bytes_ = StagedIn(std::move(bytes_));
    if (!bytes_.empty()) Sum(bytes_);
    const bool is_link = type_ == FileType::kSymlink;
    ObservedFile file{{std::move(status),
                       fmt::format("{}{}-{:x}-{:x}", is_link ? 'l' : 'f', size_, crc_, adler_)}};
    if (keeps_bytes_ && !is_link && !bytes_.contains('\0')) file.text = std::move(bytes_);
    return file;
  }

 private:
  void Sum(std::string_view bytes) {
    const auto* data = reinterpret_cast<const Bytef*>(bytes.data());
    crc_ = Crc32(bytes, crc_);
    adler_ = adler32_z(adler_, data, bytes.size());
    size_ += bytes.size();
  }

  const FileType type_;
  const bool is_index_;
  const bool keeps_bytes_;
  std::string bytes_;
  std::uint64_t size_ = 0;
  std::uint32_t crc_ = 0;
  uLong adler_ = 1;
};

}  // namespace

FileVersion FileVersion::Parse(std::string_view text) {
  const std::vector<std::string_view> halves = Split(text, '#');
  const std::vector<std::string_view> status = Split(halves.front(), ' ');
  return {std::string(halves.front()), std::string(halves.size() > 1 ? halves[1] : ""),
          status.size() > 2 ? ParseInteger<std::uint32_t>(status[2], 8) : std::nullopt};
}

std::string FileVersion::ToString() const {
  return content.empty() ? status : status + '#' + content;
}

std::string StatusOf(const FileInfo& info) {
  if (info.is_directory()) return "directory";
  return fmt::format("{} {} {:o} {}.{} {}.{}", info.inode, info.size, info.mode,
                     info.modified.seconds, info.modified.nanoseconds, info.changed.seconds,
                     info.changed.nanoseconds);
}

ObservedFile Observe(Backend& backend, std::string_view path, const FileInfo& info) {
  Observer observer(path, info.type, info.size);
  if (info.is_symlink()) {
    observer.Add(backend.ReadLink(path).value_or(""));
    return observer.Finish(StatusOf(info));
  }
  const Expected<StreamPtr> stream = info.is_regular() && info.size <= kLargestSummed
                                         ? backend.Open({}, path, kOpenToSkim)
                                         : Fail(EFBIG);
  try {
    if (stream) {
      Reader in(*stream);
      for (Chunk chunk; !(chunk = in.Take()).bytes.empty();) observer.Add(chunk.bytes);
      return observer.Finish(StatusOf(info));
    }
  } catch (const StreamError&) {
    // The status alone tells a change too, if also some that are none.
  }
  return {{StatusOf(info)}};
}

ObservedFile Observe(std::string_view path, const Inode& inode) {
  if (inode.is_directory() || inode.data.size() > kLargestSummed) return {};
  Observer observer(path, inode.type, inode.data.size());
  observer.Add(inode.data.ReadAll());
  return observer.Finish({});
}

bool IsGitIndex(std::string_view path) {
  return path.ends_with("/index") && (path.starts_with(".git/") || path.contains("/.git/"));
}

std::string StagedIn(std::string index) {
  const auto entries = ParseGitIndex(index);
  if (!entries || std::ranges::count(*entries, "", &GitIndexEntry::path) > 0) return index;
  std::string staged;
  for (const GitIndexEntry& entry : *entries) staged += PackFields({entry.path, entry.staged});
  return staged;
}

}  // namespace shunt
