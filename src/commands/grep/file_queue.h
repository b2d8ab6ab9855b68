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

  // `scan` consumes a file that may as well be empty. `output` is the command's.
  FileQueue(Scan scan, const FileInfo& output) : scan_(std::move(scan)), output_(output) {}

  // `search` is called now, or by a later call.
  void Add(StreamPtr stream, Search search);
  // For the end, and before anything else is printed.
  void Finish();

 private:
  struct File {
    StreamPtr stream;
    Search search;
  };
  struct Scanned {
    explicit Scanned(StreamPtr stream) : in(std::move(stream)) {}

    Reader in;
    BlockScan start;
  };

  // Null for a file that may as well be empty.
  std::unique_ptr<Scanned> ScanAhead(const StreamPtr& stream) const;
  void Submit();

  const Scan scan_;
  const FileInfo output_;
  std::size_t count_ = 0;
  bool works_ahead_ = false;
  bool is_behind_ = false;  // Files wait to be searched.
  std::vector<File> batch_;
  std::optional<WorkQueue> queue_;
};

}  // namespace shunt::commands
