#include "vfs/overlay/lower_readers.h"

namespace shunt {

void LowerReaders::Add(std::string_view path, const StreamPtr& stream) {
  const std::lock_guard lock(mutex_);
  if (streams_.size() >= next_sweep_) {
    std::erase_if(streams_, [](const auto& entry) { return entry.second.expired(); });
    next_sweep_ = 2 * streams_.size() + kLeastBetweenSweeps;
  }
  streams_.emplace(path, std::dynamic_pointer_cast<FileStream>(stream));
}

std::vector<std::shared_ptr<FileStream>> LowerReaders::Take(std::string_view path) {
  std::vector<std::shared_ptr<FileStream>> open;
  const std::lock_guard lock(mutex_);
  const auto [first, last] = streams_.equal_range(path);
  for (auto entry = first; entry != last; ++entry) {
    if (std::shared_ptr<FileStream> stream = entry->second.lock())
      open.push_back(std::move(stream));
  }
  streams_.erase(first, last);
  return open;
}

}  // namespace shunt
