#pragma once

#include <functional>

#include "base/tasks/work_queue.h"
#include "commands/grep/searcher.h"

namespace shunt::commands {

// The files of one search. The command admits them in order, idle cores open them and scan their
// starts, and the command then searches them in order.
class FileQueue {
 public:
  using Scan = std::function<BlockScan(Reader& in)>;
  using Search = std::move_only_function<void(Reader& in, const BlockScan& start)>;

  explicit FileQueue(Scan scan) : scan_(std::move(scan)) {}

  // `search` is called now, or by a later call.
  void Add(StreamPtr stream, Search search);
  // For the end, and before anything else is printed.
  void Finish();

 private:
  struct File {
    File(StreamPtr stream, Search given) : in(std::move(stream)), search(std::move(given)) {}

    Reader in;
    Search search;
    BlockScan start;
  };
  using Batch = std::vector<std::unique_ptr<File>>;

  void Submit();

  const Scan scan_;
  std::size_t count_ = 0;
  bool works_ahead_ = false;
  bool is_behind_ = false;  // Files wait to be searched.
  Batch batch_;
  std::optional<WorkQueue> queue_;
};

}  // namespace shunt::commands
