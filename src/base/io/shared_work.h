#pragma once

// Working through one long input on several cores.

#include <functional>

#include "base/io/output.h"
#include "base/io/reader.h"
#include "base/tasks/work_queue.h"

namespace shunt {

// Gets a piece of the input in any thread, and returns what to do with the result in order.
using PieceJob = std::function<WorkQueue::Sequel(const Chunk& piece)>;

// Gives all that `in` holds to `job`, in pieces of up to kPooledBlockSize. The first ones, and
// those that trickle in, stay in this task. It stops early once `is_done` is set.
void ForEachPiece(Reader& in, const PieceJob& job, const bool& is_done = false);

// The same, with whole lines and their delimiters. Only the last can lack its own.
void ForEachBlockOfLines(Reader& in, char delimiter, const PieceJob& job,
                         const bool& is_done = false);

// Consumes most of the next `count` lines, or none where that would not pay. Returns how many.
std::uint64_t SkipManyLines(Reader& in, std::uint64_t count, char delimiter);

// What a job prints, until its turn has come.
class HeldOutput final : private Stream {
 public:
  Output& out() { return out_; }
  void PassTo(Output& out);

 private:
  void Write(std::string_view bytes) override;
  void Forward(const Chunk& chunk) override;

  std::vector<Chunk> chunks_;
  MemoryCharge charge_;
  Output out_{*this};
};

// Writes what it makes of a piece. It may run in any thread, and twice at once.
using Transform = std::function<void(std::string_view piece, Output& out)>;

// For tools that treat each line on its own.
void TransformLines(Reader& in, char delimiter, Output& out, const Transform& transform);

}  // namespace shunt
