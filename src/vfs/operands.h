#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vfs/directory.h"
#include "vfs/disk/recent_directories.h"
#include "vfs/files.h"

namespace shunt {

class OperandsAhead;

// Reaches a command's operands one after another. Those of a glob or of `find` mostly share a
// directory, which it then holds for a moment, so that each costs one step and not a whole path.
// What follows a Stat() of the same path needs no look-up of its own.
class Operands {
 public:
  explicit Operands(const Files& files) : files_(files) {}

  // For a command that only counts or sums up what it opens.
  void ShowNoContent() { sight_ = OpenMode::Sight::kNone; }
  // For one that goes through all the files of a directory.
  void Skim() { sight_ = OpenMode::Sight::kSkimmed; }

  Expected<FileInfo> Stat(std::string_view path, Follow follow = Follow::kYes);
  // For reading straight through.
  Expected<StreamPtr> Open(std::string_view path);
  // The same, before its turn. Null if it is larger or no regular file, or might be refused.
  StreamPtr OpenEarly(std::string_view path, std::uint64_t most_size);
  Expected<std::vector<DirEntry>> List(std::string_view path);
  Expected<void> SetAttributes(std::string_view path, const Attributes& attributes, Follow follow);

 private:
  friend class OperandsAhead;
  using Parent = std::shared_ptr<const Directory>;

  // What a held directory says of an operand. None of it has been admitted.
  struct Found {
    bool is_regular() const { return info && info->is_regular(); }

    Parent parent;  // Null if only the whole path can tell.
    Expected<FileInfo> info = Fail(ENOENT);
    StreamPtr stream;                 // If it has been opened ahead.
    std::optional<Directory> listed;  // If it has been listed ahead.
    std::vector<DirEntry> entries;
  };

  static std::string_view NameOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }
  OpenMode ModeFor(bool is_early) const;

  // Which parents are worth opening.
  enum class Holding : bool { kShared, kAny };
  Parent HoldParent(std::string_view path, Holding holding);
  Parent EnterFromAbove(std::string_view path, std::string_view neighbor);
  std::optional<Parent> FindHeld(std::string_view path);
  Parent Keep(std::string_view path, Directory directory);
  Found Find(std::string_view path, Holding holding = Holding::kShared);
  // The same, or what the last Stat() has found.
  Found FindAgain(std::string_view path);
  void Forget();

  const Files& files_;
  OpenMode::Sight sight_ = OpenMode::Sight::kWhole;
  OperandsAhead* ahead_ = nullptr;
  std::size_t uses_ = 0;
  std::string last_parent_;
  std::size_t uses_of_parent_ = 0;
  PathLease lease_;
  std::vector<std::pair<std::string, Parent>> held_;  // By their paths as typed, the latest last.
  std::string last_path_;
  Found last_found_;
};

}  // namespace shunt
