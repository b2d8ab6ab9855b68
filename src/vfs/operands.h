#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "vfs/directory.h"
#include "vfs/disk/recent_directories.h"
#include "vfs/files.h"

namespace shunt {

class OperandsAhead;

// Reaches a command's operands one after another. Those of a glob or of `find` mostly share a
// directory, which it then holds for a moment, so that each costs one step and not a whole path.
class Operands {
 public:
  explicit Operands(const Files& files) : files_(files) {}

  Expected<FileInfo> Stat(std::string_view path, Follow follow = Follow::kYes);
  // For reading straight through.
  Expected<StreamPtr> Open(std::string_view path);
  Expected<std::vector<DirEntry>> List(std::string_view path);
  // It is quick right after a Stat() of the same path.
  Expected<void> SetAttributes(std::string_view path, const Attributes& attributes, Follow follow);

 private:
  friend class OperandsAhead;

  // What a held directory says of an operand. None of it has been admitted.
  struct Found {
    bool is_regular() const { return info && info->is_regular(); }

    std::shared_ptr<const Directory> parent;  // Null if only the whole path can tell.
    std::string_view name;
    Expected<FileInfo> info = Fail(ENOENT);
    StreamPtr stream;  // If it has been opened ahead.
  };

  // These two leave `info` unknown.
  Found Hold(std::string_view path);
  Found HoldIfShared(std::string_view path);
  Found Find(std::string_view path);

  const Files& files_;
  OperandsAhead* ahead_ = nullptr;
  std::size_t uses_ = 0;
  std::string last_parent_;
  PathLease lease_;
  std::shared_ptr<const Directory> held_;
  std::string last_regular_;
  std::shared_ptr<const Directory> parent_of_last_regular_;
};

}  // namespace shunt
