#include "commands/grep/file_queue.h"

#include <array>

#include "base/io/memory_stream.h"
#include "base/tasks/charge.h"
#include "vfs/lazy_file.h"

namespace shunt::commands {
namespace {

constexpr std::size_t kBatchSize = 8;

bool IsQuickerInPlace(Stream& stream) {
  constexpr std::uint64_t kWorthHandingOver = 16 << 10;
  return stream.is_in_memory() && stream.Info().size < kWorthHandingOver;
}

}  // namespace

void FileQueue::Add(StreamPtr stream, Search search) {
  if (++count_ % kBatchSize == 0) {
    Submit();
    works_ahead_ = WorkQueue::IsWorthwhile() && HasSpareDescriptors();
  }
  if (works_ahead_ && stream->is_local_file() && (is_behind_ || !IsQuickerInPlace(*stream))) {
    is_behind_ = true;
    return batch_.push_back({std::move(stream), std::move(search)});
  }
  Finish();
  Reader in(*stream);
  search(in, {});
}

// Most files have no hit, and handing one from core to core takes as long as searching it.
std::unique_ptr<FileQueue::Scanned> FileQueue::ScanAhead(const StreamPtr& stream) const {
  const StreamPtr apart = OpenApart(*stream);
  auto scanned = std::make_unique<Scanned>(apart != nullptr ? apart : stream);
  scanned->start = scan_(scanned->in);
  try {
    const bool is_settled = apart != nullptr && !scanned->start.failure &&
                            scanned->in.Peek().empty() && !apart->Info().IsSameFile(output_);
    return is_settled ? nullptr : std::move(scanned);
  } catch (const StreamError&) {
    return scanned;  // The search will meet it again.
  }
}

void FileQueue::Submit() {
  if (batch_.empty()) return;
  if (!queue_) queue_.emplace();
  queue_->Add([this, files = std::exchange(batch_, {})]() mutable -> WorkQueue::Sequel {
    std::array<std::unique_ptr<Scanned>, kBatchSize> scanned;
    for (std::size_t i = 0; i < files.size(); ++i) scanned.at(i) = ScanAhead(files[i].stream);
    return [files = std::move(files), scanned = std::move(scanned)]() mutable {
      Reader empty(MakeTextSource({}));
      for (std::size_t i = 0; i < files.size(); ++i) {
        const std::unique_ptr<Scanned> one = std::move(scanned[i]);
        one != nullptr ? files[i].search(one->in, one->start) : files[i].search(empty, {});
      }
    };
  });
  batch_.reserve(kBatchSize);
}

void FileQueue::Finish() {
  Submit();
  if (queue_) queue_->Finish();
  is_behind_ = false;
}

}  // namespace shunt::commands
