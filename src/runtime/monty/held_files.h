#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vfs/files.h"

namespace shunt::runtime::monty {

// Monty does not say when it closes a file. On a mount that replaces files whole, committing each
// write would upload the file again and again, so those files stay open until the program ends.
class HeldFiles {
 public:
  // Commits a file that was just opened for writing, now or later.
  Expected<void> Opened(std::string_view path, StreamPtr file);
  // Commits a file that was written to, unless it is held.
  Expected<void> Written(StreamPtr file);
  // Commits the file at `path` if it is held, so that all of it can be read.
  Expected<void> Release(const Files& files, std::string_view path);
  // Returns a message for each file that failed.
  std::vector<std::string> ReleaseAll();

 private:
  struct Held {
    std::string path;
    StreamPtr file;
  };
  using Iterator = std::vector<Held>::iterator;

  Iterator Find(const FileInfo& info);
  Expected<void> Commit(Iterator held);

  std::vector<Held> held_;  // The one that was opened last is last.
  std::vector<std::string> failures_;
};

}  // namespace shunt::runtime::monty
