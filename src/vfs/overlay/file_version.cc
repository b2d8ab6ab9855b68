#include "vfs/overlay/file_version.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>

#include "base/checksums.h"
#include "base/formats/fields.h"
#include "base/formats/git_index.h"
#include "base/io/reader.h"
#include "base/io/shared_work.h"
#include "base/text/text.h"

namespace shunt {
namespace {

constexpr std::uint64_t kLargestSummed = 32 << 20;
constexpr std::uint64_t kLargestText = 1 << 20;

// The agent cannot choose the host's bytes, so two fast checksums do.
struct Sums {
  static Sums Of(std::string_view bytes) { return {bytes.size(), Crc32(bytes), Adler32(bytes)}; }

  void Append(const Sums& next) {
    crc = crc32_combine(crc, next.crc, static_cast<z_off_t>(next.size));
    adler = adler32_combine(adler, next.adler, static_cast<z_off_t>(next.size));
    size += next.size;
  }

  std::string ToString(FileType type) const {
    return fmt::format("{}{}-{:x}-{:x}", type == FileType::kSymlink ? 'l' : 'f', size, crc, adler);
  }

  std::uint64_t size = 0;
  uLong crc = 0;
  uLong adler = 1;
};

ObservedFile ObserveBytes(std::string_view path, FileType type, std::string bytes,
                          std::string status) {
  const bool is_index = IsGitIndex(path);
  if (is_index) bytes = StagedIn(std::move(bytes));
  ObservedFile file{{std::move(status), Sums::Of(bytes).ToString(type)}};
  if ((is_index || bytes.size() <= kLargestText) && type != FileType::kSymlink &&
      !bytes.contains('\0'))
    file.text = std::move(bytes);
  return file;
}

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
  return Observe(backend, path, path, info);
}

ObservedFile Observe(Backend& backend, std::string_view copy, std::string_view path,
                     const FileInfo& info) {
  if (info.is_symlink())
    return ObserveBytes(path, info.type, backend.ReadLink(copy).value_or(""), StatusOf(info));
  const Expected<StreamPtr> stream = info.is_regular() && info.size <= kLargestSummed
                                         ? backend.Open({}, copy, kOpenToSkim)
                                         : Fail(EFBIG);
  return stream ? Observe(**stream, path, info) : ObservedFile{{StatusOf(info)}};
}

ObservedFile Observe(Stream& file, std::string_view path, const FileInfo& info) try {
  if (info.size > kLargestSummed) return {{StatusOf(info)}};
  Reader in(file);
  if (info.size <= kLargestText || IsGitIndex(path)) {
    std::string bytes;
    bytes.reserve(info.size);
    for (Chunk chunk; !(chunk = in.Take()).bytes.empty(); chunk = {}) bytes += chunk.bytes;
    return ObserveBytes(path, info.type, std::move(bytes), StatusOf(info));
  }
  Sums sums;
  ForEachPiece(in, [&sums](const Chunk& piece) -> WorkQueue::Sequel {
    return [&sums, next = Sums::Of(piece.bytes)] { sums.Append(next); };
  });
  return {{StatusOf(info), sums.ToString(info.type)}};
} catch (const StreamError&) {
  // The status alone tells a change too, if also some that are none.
  return {{StatusOf(info)}};
}

ObservedFile Observe(std::string_view path, const Inode& inode) {
  if (inode.is_directory() || inode.data.size() > kLargestSummed) return {};
  return ObserveBytes(path, inode.type, inode.data.ReadAll(), {});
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
