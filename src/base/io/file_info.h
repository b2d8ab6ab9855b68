#pragma once

// A file's status, as a plain value.

#include <compare>
#include <cstdint>
#include <string_view>

namespace shunt {

// Every session is this one ordinary user, who owns every file.
inline constexpr std::string_view kUserName = "agent";
inline constexpr std::uint32_t kUserId = 1000;
inline constexpr std::string_view kHostName = "shunt";

enum class FileType : std::uint8_t {
  kRegular,
  kDirectory,
  kSymlink,
  kCharDevice,
  kBlockDevice,
  kPipe,
  kSocket,
};

// A time of day, since the Unix epoch.
struct FileTime {
  static FileTime Now();
  auto operator<=>(const FileTime&) const = default;

  std::int64_t seconds = 0;
  std::int32_t nanoseconds = 0;
};

struct FileInfo {
  bool is_regular() const { return type == FileType::kRegular; }
  bool is_directory() const { return type == FileType::kDirectory; }
  bool is_symlink() const { return type == FileType::kSymlink; }
  bool IsSameFile(const FileInfo& other) const {
    return inode != 0 && inode == other.inode && device == other.device;
  }

  FileType type = FileType::kRegular;
  bool is_system = false;    // It is part of the host's software, and not of the workspace.
  bool lacks_modes = false;  // Its store keeps none, so a program there runs without one.
  std::uint32_t mode = 0;    // The low twelve bits of st_mode.
  std::uint32_t links = 1;
  // On the host. They decide nothing here.
  std::uint32_t owner = kUserId;
  std::uint32_t group = kUserId;
  std::uint32_t device_kind = 0;  // st_rdev.
  std::uint64_t size = 0;
  std::uint64_t blocks = 0;  // Of 512 bytes.
  std::uint64_t device = 0;
  std::uint64_t inode = 0;  // 0 for a stream that no path names.
  FileTime accessed;
  FileTime modified;
  FileTime changed;
};

}  // namespace shunt
