#pragma once

#include <memory>
#include <string_view>

#include "vfs/directory.h"
#include "vfs/files.h"

namespace shunt {

// Reaches a command's operands one after another. Those of a glob or of `find` mostly share a
// directory, which it then holds for a moment, so that each costs one step and not a whole path.
class Operands {
 public:
  explicit Operands(const Files& files) : files_(files) {}

  Expected<FileInfo> Stat(std::string_view path, Follow follow = Follow::kYes);
  // For reading straight through.
  Expected<StreamPtr> Open(std::string_view path);
  Expected<std::vector<DirEntry>> List(std::string_view path);

 private:
  // The directory of `path`, or null. It leaves the last name in `path`.
  const Directory* Enter(std::string_view& path);

  const Files& files_;
  std::size_t uses_ = 0;
  std::string last_parent_;
  Deadline held_until_;
  std::unique_ptr<Directory> held_;
};

}  // namespace shunt
