#include "vfs/directory_moves.h"

#include <algorithm>
#include <iterator>

#include "base/text/path.h"

namespace shunt {

void DirectoryMoves::Add(std::string from, std::string to) {
  constexpr std::size_t kMostBytes = 1 << 20;
  const auto weight = [](const auto& move) {
    return sizeof(move) + move.first.size() + move.second.size();
  };
  const std::lock_guard lock(mutex_);
  bytes_ += weight(latest_.emplace_back(std::move(from), std::move(to)));
  for (; bytes_ > kMostBytes; latest_.pop_front()) bytes_ -= weight(latest_.front());
  ++count_;
}

bool DirectoryMoves::Follow(std::uint64_t& seen, std::string& directory) {
  if (seen == count_.load(std::memory_order_relaxed)) return false;
  const std::lock_guard lock(mutex_);
  const std::uint64_t missed = std::min(count_ - std::min(seen, count_.load()), latest_.size());
  seen = count_;
  bool has_moved = false;
  for (auto move = std::prev(latest_.end(), static_cast<std::ptrdiff_t>(missed));
       move != latest_.end(); ++move)
    has_moved |= MovePath(directory, move->first, move->second);
  return has_moved;
}

bool MovePath(std::string& path, std::string_view from, std::string_view to) {
  if (!IsWithin(path, from)) return false;
  path.replace(0, from.size(), to);
  return true;
}

}  // namespace shunt
