#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/tasks/budget.h"

namespace shunt::store {

// What each running line has done with the files of one store, so that what it writes back rests on
// what it has read. Thread-safe.
class LineNotes {
 public:
  struct Note {
    std::optional<std::string> version_read;
    bool is_new = false;   // The line has made it, perhaps as the draft of another file.
    std::string moved_to;  // Where the line has put what was here, as for a backup.
  };

  // Both are about the current task's line.
  Note Find(std::string_view path);
  void Put(std::string_view path, Note note);

 private:
  using Notes = std::map<std::string, Note, std::less<>>;

  std::mutex mutex_;
  std::map<std::weak_ptr<const Budget>, Notes, std::owner_less<>> lines_;
};

}  // namespace shunt::store
