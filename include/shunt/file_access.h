#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "shunt/error.h"

namespace shunt {

struct FileStatus {
  enum class Kind { kFile, kDirectory, kOther };

  Kind kind = Kind::kFile;
  std::uint64_t size = 0;
  std::uint32_t mode = 0;  // Permission bits.
  double modified = 0;     // Seconds since the Unix epoch.
};

// A session's files. Every call is admitted as a command's would be, and a relative path starts at
// the session's directory.
class FileAccess {
 public:
  virtual ~FileAccess() = default;

  virtual Expected<std::string> Read(std::string_view path) = 0;
  virtual Expected<void> Write(std::string_view path, std::string_view bytes) = 0;
  virtual Expected<FileStatus> Stat(std::string_view path) = 0;
  // Sorted names.
  virtual Expected<std::vector<std::string>> List(std::string_view path) = 0;
  // With every missing parent.
  virtual Expected<void> MakeDirectory(std::string_view path) = 0;
  // A file or an empty directory.
  virtual Expected<void> Remove(std::string_view path) = 0;
};

}  // namespace shunt
