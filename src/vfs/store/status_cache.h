#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/tasks/budget.h"
#include "vfs/store/object_store.h"

namespace shunt::store {

// What the current line has just learnt about paths, so that `ls -l` needs no request for each
// file. Another line starts afresh. Thread-safe.
class StatusCache {
 public:
  using Status = std::optional<ObjectInfo>;
  enum class Origin : bool { kAsked, kListed };

  // Take one before asking the server. Put() drops an answer that a change may have overtaken.
  std::uint64_t Ticket();
  void Put(std::uint64_t ticket, std::string path, Status status, Origin origin);
  std::optional<Status> Find(std::string_view path, ObjectStore::Age age);
  void Forget(std::string_view path);

  // The listed files among the `most` paths that follow `path` in its directory.
  std::vector<ObjectEntry> ListedAfter(std::string_view path, std::size_t most);

 private:
  struct Entry {
    Status status;
    Origin origin;
    Deadline learnt;
  };

  void FollowLine();

  std::mutex mutex_;
  std::weak_ptr<Budget> line_;
  std::uint64_t changes_ = 0;
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace shunt::store
