#include "base/io/block_pool.h"

#include <array>
#include <mutex>

#include "base/tasks/per_process.h"

namespace shunt {
namespace {

struct SpareBlocks {
  std::mutex mutex;
  std::array<std::unique_ptr<char[]>, 32> blocks;
  std::size_t count = 0;
};

void KeepAsSpare(char* released) {
  std::unique_ptr<char[]> block(released);
  SpareBlocks& spare = PerProcess<SpareBlocks>();
  const std::lock_guard lock(spare.mutex);
  if (spare.count < spare.blocks.size()) spare.blocks[spare.count++] = std::move(block);
}

}  // namespace

std::shared_ptr<char[]> TakePooledBlock() {
  std::unique_ptr<char[]> block;
  SpareBlocks& spare = PerProcess<SpareBlocks>();
  if (const std::lock_guard lock(spare.mutex); spare.count > 0)
    block = std::move(spare.blocks[--spare.count]);
  if (block == nullptr) block = std::make_unique_for_overwrite<char[]>(kPooledBlockSize);
  return {block.release(), KeepAsSpare};
}

}  // namespace shunt
