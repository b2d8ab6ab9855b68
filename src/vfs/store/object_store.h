#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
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

// Where a write goes, and on what condition.
struct Target {
  std::string path;
  // The version that must still be there, which is empty if the store cannot tell. With none, the
  // path must still be free.
  std::optional<std::string> replaces;
  // The file whose content type, metadata and the like it gets. Empty for a new one.
  std::string traits_from;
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
  // Returns the new version.
  virtual Expected<std::string> Finish(std::string_view rest) = 0;
};

// A place whose files are replaced whole, and have no links, modes or settable times. Paths are as
// for a Backend. The caller has checked what exists. Thread-safe.
class ObjectStore {
 public:
  // How old a status may be: as the line has listed it, of a moment ago, or not at all.
  enum class Age : std::uint8_t { kRecent, kCurrent, kFresh };
  using MayRead = std::function<bool(std::string_view path)>;

  virtual ~ObjectStore() = default;

  // For messages, such as "An S3 mount".
  virtual std::string_view description() const = 0;
  // Whether WithCache() may answer in its place.
  virtual bool may_be_cached() const { return true; }

  // Never asked about the root. A path that exists implies its parents.
  virtual Expected<std::optional<ObjectInfo>> Stat(std::string_view path, Age age) = 0;
  // In any order.
  virtual Expected<std::vector<ObjectEntry>> List(std::string_view path) = 0;
  virtual Expected<std::unique_ptr<Source>> Read(std::string_view path, const ObjectInfo& info) = 0;
  // A hint that `path` is about to be read.
  virtual void ReadAheadOf(std::string_view /*path*/, const MayRead& /*may_read*/) {}
  // The caller checks the condition just before the end. A store that can, makes that atomic.
  virtual std::unique_ptr<Upload> Write(const Target& target) = 0;
  virtual Expected<void> MakeDirectory(std::string_view path) = 0;
  virtual Expected<void> Remove(std::string_view path, bool is_directory) = 0;
  // Copies a file within the store, possibly onto itself. False if its bytes must pass through.
  virtual Expected<bool> Copy(std::string_view /*from*/, const ObjectInfo& /*info*/,
                              const Target& /*to*/) {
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

// ESTALE, for a file that is no longer the version in hand.
std::unexpected<Error> FailOnRace();
Expected<void> CheckCondition(ObjectStore& store, const Target& target);

// For a server's message that may repeat a credential.
void BlankOut(std::string& text, std::string_view secret);

// Adds a line to the stderr of the current line's result, for what no command can report.
void Notify(std::string_view message);

}  // namespace shunt::store
