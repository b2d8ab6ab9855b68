#include "commands/grep/file_queue.h"

#include "base/tasks/charge.h"

namespace shunt::commands {
namespace {

bool IsQuickerInPlace(Stream& stream) {
  constexpr std::uint64_t kWorthHandingOver = 16 << 10;
  return stream.is_in_memory() && stream.Info().size < kWorthHandingOver;
}

}  // namespace

void FileQueue::Add(StreamPtr stream, Search search) {
  constexpr std::size_t kBatchSize = 8;
  if (++count_ % kBatchSize == 0) {
    Submit();
    works_ahead_ = WorkQueue::IsWorthwhile() && HasSpareDescriptors();
  }
  if (works_ahead_ && stream->is_local_file() && (is_behind_ || !IsQuickerInPlace(*stream))) {
    is_behind_ = true;
    return batch_.push_back(std::make_unique<File>(std::move(stream), std::move(search)));
  }
  Finish();
  Reader in(*stream);
  search(in, {});
}

void FileQueue::Submit() {
  if (batch_.empty()) return;
  if (!queue_) queue_.emplace();
  queue_->Add([this, files = std::exchange(batch_, {})]() mutable -> WorkQueue::Sequel {
    for (const std::unique_ptr<File>& file : files) file->start = scan_(file->in);
    return [files = std::move(files)] {
      for (const std::unique_ptr<File>& file : files) file->search(file->in, file->start);
    };
  });
}

void FileQueue::Finish() {
  Submit();
  if (queue_) queue_->Finish();
  is_behind_ = false;
}

}  // namespace shunt::commands
