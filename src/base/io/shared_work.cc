#include "base/io/shared_work.h"

#include "base/io/block_pool.h"
#include "base/tasks/charge.h"
#include "base/text/scan.h"

namespace shunt {
namespace {

// A shorter input is over before a helper has started.
constexpr std::size_t kBeforeSharing = 120 << 10;
constexpr std::size_t kLeastSharedPiece = 16 << 10;

void RunAtOnce(const PieceJob& job, const Chunk& piece) {
  if (WorkQueue::Sequel sequel = job(piece)) sequel();
}

Chunk TakePiece(Reader& in) {
  const std::size_t size = std::min(in.Peek().size(), kPooledBlockSize);
  return in.Take(size);
}

void SharePieces(Reader& in, const PieceJob& job, const bool& is_done) {
  constexpr std::size_t kHeldPerWorker = 8 * kPooledBlockSize;
  const Charge held(Resource::kOverhead, WorkQueue::Workers() * kHeldPerWorker);
  WorkQueue queue;
  while (!is_done) {
    CheckBudget();
    if (auto read = in.is_drained() ? in.stream().ReadLater() : nullptr) {
      queue.Add([&job, read = std::move(read)] { return job(read()); });
      continue;
    }
    // What is in hand must not wait for input that may be long in coming.
    while (in.is_drained() && !queue.empty() && !in.stream().WaitReadable({})) queue.FinishOldest();
    if (is_done) return;
    Chunk piece;
    try {
      piece = TakePiece(in);
    } catch (const StreamError&) {
      queue.Finish();
      throw;
    }
    if (piece.bytes.empty()) return queue.Finish();
    if (queue.empty() && piece.bytes.size() < kLeastSharedPiece) {
      RunAtOnce(job, piece);
    } else {
      queue.Add([&job, piece = std::move(piece)] { return job(piece); });
    }
  }
}

// The line that one piece has begun, and a later one ends.
class OpenLine {
 public:
  explicit OpenLine(const PieceJob& job) : job_(job) {}

  void Append(std::string_view part) {
    charge_.Set(std::max(charge_.bytes(), text_.size() + part.size()));
    text_ += part;
    if (text_.size() > kPooledBlockSize) SetMemoryAside(text_.size());  // Most tools copy a line.
  }

  void End() {
    if (!text_.empty()) RunAtOnce(job_, {text_});
    text_.clear();
  }

 private:
  const PieceJob& job_;
  std::string text_;
  MemoryCharge charge_;
};

PieceJob JobOf(const Transform& transform, Output& out) {
  return [&](const Chunk& piece) -> WorkQueue::Sequel {
    if (!WorkQueue::IsInJob()) return [&, piece] { transform(piece.bytes, out); };
    auto held = std::make_unique<HeldOutput>();
    transform(piece.bytes, held->out());
    return [&out, held = std::move(held)] { held->PassTo(out); };
  };
}

}  // namespace

void HeldOutput::Write(std::string_view bytes) { Forward(Chunk::Own(std::string(bytes))); }

void HeldOutput::Forward(const Chunk& chunk) {
  charge_.Add(chunk.bytes.size());
  chunks_.push_back(chunk);
}

void HeldOutput::PassTo(Output& out) {
  for (const Chunk& chunk : chunks_) out.Forward(chunk);
  out_.MoveTo(out);
}

void ForEachPiece(Reader& in, const PieceJob& job, const bool& is_done) {
  for (std::size_t size = 0; !is_done;) {
    CheckBudget();
    if (size >= kBeforeSharing && WorkQueue::IsWorthwhile()) return SharePieces(in, job, is_done);
    const Chunk piece = TakePiece(in);
    if (piece.bytes.empty()) return;
    size += piece.bytes.size();
    RunAtOnce(job, piece);
  }
}

void ForEachBlockOfLines(Reader& in, char delimiter, const PieceJob& job, const bool& is_done) {
  OpenLine open(job);
  bool is_first = true;  // It is over before any other piece is begun.
  const auto split = [&](const Chunk& piece) -> WorkQueue::Sequel {
    const std::string_view bytes = piece.bytes;
    const std::size_t end = FindLastByte(bytes, delimiter) + 1;
    const std::size_t start = end == 0 || is_first ? 0 : bytes.find(delimiter) + 1;
    if (is_first) is_first = false;
    return [&, head = std::string(bytes.substr(0, start)), tail = std::string(bytes.substr(end)),
            body = start < end ? job({bytes.substr(start, end - start), piece.owner})
                               : nullptr]() mutable {
      open.Append(head);
      if (!head.empty() && !is_done) open.End();
      if (body && !is_done) body();
      open.Append(tail);
    };
  };
  ForEachPiece(in, std::cref(split), is_done);
  if (!is_done) open.End();
}

std::uint64_t SkipManyLines(Reader& in, std::uint64_t count, char delimiter) {
  constexpr std::uint64_t kManyLines = 50'000;
  Stream& file = in.stream();
  if (count < kManyLines || !file.is_local_file() || file.is_in_memory() ||
      in.Peek().size() < kPooledBlockSize / 2)
    return 0;
  in.Release();
  const Expected<std::uint64_t> start = file.Seek(0, Stream::Whence::kCurrent);
  if (!start) return 0;
  std::uint64_t skipped = 0;
  std::uint64_t position = *start;
  std::uint64_t line_start = *start;
  bool is_done = false;
  const auto count_lines = [&](const Chunk& piece) -> WorkQueue::Sequel {
    return [&, lines = CountByte(piece.bytes, delimiter), size = piece.bytes.size(),
            end = FindLastByte(piece.bytes, delimiter) + 1] {
      if ((is_done = is_done || lines > count - skipped)) return;
      skipped += lines;
      if (lines > 0) line_start = position + end;
      position += size;
    };
  };
  ForEachPiece(in, std::cref(count_lines), is_done);
  in.Release();
  const auto moved = file.Seek(static_cast<std::int64_t>(line_start), Stream::Whence::kStart);
  if (!moved) ThrowReadError(moved.error());
  return skipped;
}

void TransformLines(Reader& in, char delimiter, Output& out, const Transform& transform) {
  ForEachBlockOfLines(in, delimiter, JobOf(transform, out));
}

}  // namespace shunt
