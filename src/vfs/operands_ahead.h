#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>

#include "base/tasks/work_queue.h"
#include "vfs/operands.h"

namespace shunt {

// While it lives, other cores look up the next of many operands. Each is still admitted in its
// turn, and none is opened early unless it is sure to be. It is for a command that goes through
// `paths` in order, and meanwhile neither changes a file's content nor starts another command.
class OperandsAhead {
 public:
  enum class Need : std::uint8_t { kStatus, kStatusToChange, kContent, kEntries };

  OperandsAhead(Operands& operands, std::span<const std::string> paths, Need need);
  ~OperandsAhead();
  OperandsAhead(const OperandsAhead&) = delete;
  OperandsAhead& operator=(const OperandsAhead&) = delete;

 private:
  friend class Operands;
  using Found = Operands::Found;
  struct Request {
    Found found;
    std::string_view name;
    bool may_open = false;
  };

  // None unless `path` is the next one, and has been looked up.
  std::optional<Found> Take(std::string_view path);
  // Forgets what may have changed since.
  void Drop();
  bool Plan();
  void Fetch(Request& request, OpenMode mode) const;

  Operands& operands_;
  OperandsAhead* const outer_;
  const std::span<const std::string> paths_;
  const Need need_;
  std::size_t next_ = 0;
  std::size_t planned_ = 0;     // The first that has no job yet.
  std::size_t resumes_at_ = 0;  // None is planned before its turn has come.
  Deadline fresh_until_;
  std::deque<Found> known_;  // From `next_` on.
  std::optional<WorkQueue> queue_;
};

}  // namespace shunt
