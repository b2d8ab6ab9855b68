#pragma once

#include <cstddef>
#include <memory>

namespace shunt {

inline constexpr std::size_t kPooledBlockSize = 128 << 10;

enum class Filling { kAtOnce, kBitByBit };

// A buffer of that size. A few that are let go are kept for the next call, since fresh pages cost
// more than filling them does. Any thread may call it.
std::shared_ptr<char[]> TakePooledBlock(Filling filling = Filling::kAtOnce);

}  // namespace shunt
