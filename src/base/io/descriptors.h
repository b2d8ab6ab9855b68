#pragma once

#include <array>
#include <utility>
#include <vector>

#include "base/io/stream.h"

namespace shunt {

// A descriptor table. A copy shares the streams, as a forked process would.
// One task uses each copy.
class Descriptors {
 public:
  Descriptors() = default;
  Descriptors(StreamPtr in, StreamPtr out, StreamPtr err)
      : standard_{std::move(in), std::move(out), std::move(err)} {}

  // Null if `fd` is closed.
  const StreamPtr& Get(int fd) const { return IsStandard(fd) ? standard_[fd] : GetOther(fd); }
  // Never null: using a closed descriptor fails with EBADF.
  Stream& operator[](int fd) const;

  // Returns what `fd` was before. A null stream closes it.
  StreamPtr Set(int fd, StreamPtr stream) {
    return IsStandard(fd) ? std::exchange(standard_[fd], std::move(stream))
                          : SetOther(fd, std::move(stream));
  }

  int LowestFree(int from) const;
  // False if it is certain that each stream has another owner too.
  bool OwnsAny() const;
  // In rising order.
  std::vector<int> OpenNumbers() const;

 private:
  static bool IsStandard(int fd) { return fd >= 0 && fd <= 2; }
  const StreamPtr& GetOther(int fd) const;
  StreamPtr SetOther(int fd, StreamPtr stream);

  std::array<StreamPtr, 3> standard_;
  std::vector<std::pair<int, StreamPtr>> others_;  // Sorted.
};

}  // namespace shunt
