#include "base/io/descriptors.h"

#include <algorithm>

namespace shunt {
namespace {

using Entry = std::pair<int, StreamPtr>;

}  // namespace

const StreamPtr& Descriptors::GetOther(int fd) const {
  static constinit const StreamPtr kClosed;
  const auto entry = std::ranges::lower_bound(others_, fd, {}, &Entry::first);
  return entry != others_.end() && entry->first == fd ? entry->second : kClosed;
}

Stream& Descriptors::operator[](int fd) const {
  if (const StreamPtr& stream = Get(fd)) return *stream;
  static Stream closed;
  return closed;
}

StreamPtr Descriptors::SetOther(int fd, StreamPtr stream) {
  auto entry = std::ranges::lower_bound(others_, fd, {}, &Entry::first);
  if (entry == others_.end() || entry->first != fd) entry = others_.emplace(entry, fd, nullptr);
  StreamPtr before = std::exchange(entry->second, std::move(stream));
  if (entry->second == nullptr) others_.erase(entry);
  return before;
}

int Descriptors::LowestFree(int from) const {
  while (Get(from) != nullptr) ++from;
  return from;
}

bool Descriptors::OwnsAny() const {
  return !others_.empty() || std::ranges::any_of(standard_, [this](const StreamPtr& stream) {
    return stream.use_count() == std::ranges::count(standard_, stream);
  });
}

std::vector<int> Descriptors::OpenNumbers() const {
  std::vector<int> numbers;
  numbers.reserve(standard_.size() + others_.size());
  for (int fd = 0; IsStandard(fd); ++fd) {
    if (standard_[fd] != nullptr) numbers.push_back(fd);
  }
  for (const Entry& entry : others_) numbers.push_back(entry.first);
  return numbers;
}

}  // namespace shunt
