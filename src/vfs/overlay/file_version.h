#pragma once

// Telling whether a file of the host is still what it was.

#include <optional>
#include <string>
#include <string_view>

#include "vfs/backend.h"
#include "vfs/ram/ram_tree.h"

namespace shunt {

struct FileVersion {
  static FileVersion Parse(std::string_view text);
  std::string ToString() const;

  bool is_directory() const { return status == "directory"; }
  // By content, if both know theirs. So a `touch` makes no difference.
  bool IsSameAs(const FileVersion& other) const {
    return content.empty() || other.content.empty() ? status == other.status
                                                    : content == other.content;
  }

  std::string status;   // As StatusOf() gives it.
  std::string content;  // A checksum. Empty for a large file, and one that was not read whole.
  std::optional<std::uint32_t> mode;
};

// "directory", or the inode, size, mode and times.
std::string StatusOf(const FileInfo& info);

struct ObservedFile {
  FileVersion version;
  std::optional<std::string> text;  // Of a text file that is small enough to keep for a merge.
};

// Reads the file, which `info` describes.
ObservedFile Observe(Backend& backend, std::string_view path, const FileInfo& info);
// The same, but it reads a copy.
ObservedFile Observe(Backend& backend, std::string_view copy, std::string_view path,
                     const FileInfo& info);
// The same for a regular file that has just been opened.
ObservedFile Observe(Stream& file, std::string_view path, const FileInfo& info);
ObservedFile Observe(std::string_view path, const Inode& inode);

bool IsGitIndex(std::string_view path);
// What a git index stages. git rewrites the rest whenever it refreshes its cache of times.
std::string StagedIn(std::string index);

}  // namespace shunt
