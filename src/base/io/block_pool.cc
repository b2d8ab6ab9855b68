#include "base/io/block_pool.h"

#include <array>
#include <mutex>

#include "base/tasks/per_process.h"

namespace shunt {
namespace {

// The kernel's copying is several times slower on some processors unless both sides are aligned.
struct alignas(4096) Block {
  std::array<char, kPooledBlockSize> bytes;
};

struct SpareBlocks {
  std::mutex mutex;
  std::array<std::unique_ptr<Block>, 32> blocks;
  std::size_t count = 0;
};

void KeepAsSpare(Block* released) {
  std::unique_ptr<Block> block(released);
  SpareBlocks& spare = PerProcess<SpareBlocks>();
  const std::lock_guard lock(spare.mutex);
  if (spare.count < spare.blocks.size()) spare.blocks[spare.count++] = std::move(block);
}

}  // namespace

std::shared_ptr<char[]> TakePooledBlock() {
  std::unique_ptr<Block> block;
  SpareBlocks& spare = PerProcess<SpareBlocks>();
  if (const std::lock_guard lock(spare.mutex); spare.count > 0)
    block = std::move(spare.blocks[--spare.count]);
  if (block == nullptr) block = std::make_unique_for_overwrite<Block>();
  char* const bytes = block->bytes.data();
  return {std::shared_ptr<Block>(block.release(), KeepAsSpare), bytes};
}

}  // namespace shunt
