#include "base/io/output.h"

#include <fmt/format.h>

#include <utility>

#include "base/io/block_pool.h"
#include "base/tasks/stop.h"
#include "base/tasks/task.h"

namespace shunt {
namespace {

constexpr std::size_t kLargeSize = kPooledBlockSize;
constexpr std::size_t kWorthHandingOver = kLargeSize / 4;
constexpr std::size_t kUsualBuffer = 4096;  // Of a real program.

constinit thread_local Output* tied = nullptr;

}  // namespace

Output::Tie::Tie(Output& out) : outer_(std::exchange(tied, &out)) {}

Output::Tie::~Tie() { tied = outer_; }

void Output::Tie::BeforeReading(Stream& in) {
  if (tied != nullptr && std::cmp_greater_equal(tied->next_ - tied->start_, kUsualBuffer) &&
      !in.WaitReadable({}))
    tied->Flush();
}

// Before a reader that may leave, it starts as a real program's does, and grows while that stays.
std::size_t Output::Room() const {
  if (!stream_.wants_output_early()) return kLargeSize;
  return std::clamp(passed_ / 2, kUsualBuffer, kLargeSize);
}

void Output::TakeLarge() {
  constexpr std::chrono::microseconds kWorthAThread{150};
  if (passed_ == 0 && stream_.wants_output_early()) reader_due_ = Clock::now() + kWorthAThread;
  large_ = TakePooledBlock(Filling::kBitByBit);
  next_ = std::copy(start_, next_, large_.get());
  start_ = large_.get();
  end_ = start_ + Room();
}

void Output::Pass(const Chunk& chunk) try {
  passed_ += chunk.bytes.size();
  if (held_failure_) return;
  chunk.owner != nullptr ? stream_.Forward(chunk) : stream_.Write(chunk.bytes);
} catch (const BrokenPipe&) {
  const bool fits_usual_buffer = end_ != start_ && passed_ <= kUsualBuffer;
  if (on_failure_ == OnFailure::kSpareShortOutput && fits_usual_buffer) return;
  if (on_failure_ != OnFailure::kThrowAtFinish) throw;
  held_failure_ = std::current_exception();
} catch (const StreamError&) {
  if (on_failure_ != OnFailure::kThrowAtFinish) throw;
  held_failure_ = std::current_exception();
}

void Output::PassOnFull() {
  Flush();
  CheckBudget();
  if (large_ != nullptr) end_ = start_ + Room();
  if (reader_due_ == kNever || Clock::now() < reader_due_) return;
  reader_due_ = kNever;
  StartWaitingTasks();
}

void Output::WriteBeyond(std::string_view bytes) {
  if (end_ == start_) return Pass({bytes});
  if (large_ != nullptr || bytes.size() >= kLargeSize) PassOnFull();
  if (bytes.size() >= Room() && next_ == start_) return Pass({bytes});
  if (large_ == nullptr) TakeLarge();
  Write(bytes);
}

void Output::Repeat(char byte, std::size_t count) {
  while (count > 0) {
    Put(byte);
    const std::size_t more = std::min<std::size_t>(count - 1, end_ - next_);
    next_ = std::fill_n(next_, more, byte);
    count -= more + 1;
  }
}

void Output::PrintFormatted(fmt::string_view format, fmt::format_args args) {
  fmt::memory_buffer text;
  fmt::vformat_to(fmt::appender(text), format, args);
  Write({text.data(), text.size()});
}

void Output::Forward(const Chunk& chunk) {
  Flush();
  if (!chunk.bytes.empty()) Pass(chunk);
}

void Output::Flush() {
  const std::string_view pending(start_, next_);
  next_ = start_;
  if (pending.size() >= kWorthHandingOver) {
    Pass(Detach(pending));
  } else if (!pending.empty()) {
    Pass({pending});
  }
}

void Output::MoveTo(Output& other) {
  const std::string_view pending(start_, next_);
  next_ = start_;
  if (pending.size() < kWorthHandingOver) return other.Write(pending);
  other.Forward(Detach(pending));
}

// Whoever gets the block may keep it.
Chunk Output::Detach(std::string_view pending) {
  start_ = next_ = small_.data();
  end_ = start_ + small_.size();
  return {pending, std::exchange(large_, nullptr)};
}

void Output::Finish() {
  Flush();
  if (held_failure_) std::rethrow_exception(held_failure_);
}

void Output::Close() {
  Finish();
  if (const Expected<void> committed = stream_.Commit(); !committed) {
    ThrowWriteError(committed.error());
  }
}

}  // namespace shunt
