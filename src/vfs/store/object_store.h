#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/stream.h"

namespace shunt::store {

struct ObjectInfo {
  bool is_directory = false;
  std::uint64_t size = 0;
  FileTime modified;
  std::string version;  // Changes with the content, if the store can tell.
};

struct ObjectEntry {
  std::string name;
  ObjectInfo info;
};

// One version of one file. One task uses it at a time.
class Source {
 public:
  virtual ~Source() = default;

  virtual std::uint64_t size() const = 0;
  // At least one byte from `offset`, which is less than size().
  virtual Expected<Chunk> ReadAt(std::uint64_t offset) = 0;
};

// The next version of one file. Destroyed before Finish(), it leaves no trace.
class Upload {
 public:
  virtual ~Upload() = default;

  // What SendPart() takes next. SIZE_MAX if the store takes only whole files.
  virtual std::size_t part_size() const { return SIZE_MAX; }
  // After a Stop, the same part may be sent again.
  virtual Expected<void> SendPart(std::string_view /*bytes*/) { return Fail(EFBIG); }
  virtual Expected<void> Finish(std::string_view rest) = 0;
};

// A place whose files are replaced whole, and have no links, modes or settable times. Paths are as
// for a Backend. The caller has checked what exists. Thread-safe.
class ObjectStore {
 public:
  enum class Age : bool { kRecent, kCurrent };

  virtual ~ObjectStore() = default;

  // For messages, such as "An S3 mount".
  virtual std::string_view description() const = 0;

  // Never asked about the root. A path that exists implies its parents.
  virtual Expected<std::optional<ObjectInfo>> Stat(std::string_view path, Age age) = 0;
  // In any order.
  virtual Expected<std::vector<ObjectEntry>> List(std::string_view path) = 0;
  virtual Expected<std::unique_ptr<Source>> Read(std::string_view path, const ObjectInfo& info) = 0;
  virtual std::unique_ptr<Upload> Write(std::string_view path) = 0;
  virtual Expected<void> MakeDirectory(std::string_view path) = 0;
  virtual Expected<void> Remove(std::string_view path, bool is_directory) = 0;
  // Copies a file within the store, possibly onto itself. False if its bytes must pass through.
  virtual Expected<bool> Copy(std::string_view /*from*/, const ObjectInfo& /*info*/,
                              std::string_view /*to*/) {
    return false;
  }
};

// A source over bytes that are at hand.
std::unique_ptr<Source> MakeSource(Chunk content);

// Empty for a name in the root.
inline std::string_view ParentOf(std::string_view path) {
  return path.substr(0, path.contains('/') ? path.rfind('/') : 0);
}

// Whether a directory can hold an entry of this name.
bool IsFileName(std::string_view name);

// Adds a line to the stderr of the current line's result, for what no command can report.
void Notify(std::string_view message);

}  // namespace shunt::store
