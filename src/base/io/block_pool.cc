#include "base/io/block_pool.h"

#include <sched.h>

#include <array>
#include <mutex>

#include "base/tasks/per_process.h"

namespace shunt {
namespace {

// The kernel's copying is several times slower on some processors unless both sides are aligned.
struct alignas(4096) Block {
  std::array<char, kPooledBlockSize> bytes;
};

struct Spare {
  std::unique_ptr<Block> block;
  int core = -1;  // Where it was used last.
};

struct SpareBlocks {
  std::mutex mutex;
  std::array<Spare, 32> blocks;
  std::size_t count = 0;
};

void KeepAsSpare(Block* released) {
  Spare one{std::unique_ptr<Block>(released), sched_getcpu()};
  SpareBlocks& spare = PerProcess<SpareBlocks>();
  const std::lock_guard lock(spare.mutex);
  if (spare.count < spare.blocks.size()) spare.blocks[spare.count++] = std::move(one);
}

Spare TakeSpare() {
  SpareBlocks& spare = PerProcess<SpareBlocks>();
  const std::lock_guard lock(spare.mutex);
  return spare.count > 0 ? std::move(spare.blocks[--spare.count]) : Spare{};
}

}  // namespace

std::shared_ptr<char[]> TakePooledBlock(Filling filling) {
  Spare spare = TakeSpare();
  if (spare.block == nullptr) {
    spare.block = std::make_unique_for_overwrite<Block>();
  } else if (filling == Filling::kBitByBit && spare.core != sched_getcpu()) {
    // Each small write would wait for the other core's cache to let go. One large write does not.
    spare.block->bytes.fill(0);
  }
  char* const bytes = spare.block->bytes.data();
  return {std::shared_ptr<Block>(spare.block.release(), KeepAsSpare), bytes};
}

}  // namespace shunt
