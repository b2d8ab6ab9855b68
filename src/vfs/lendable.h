#pragma once

#include <functional>

#include "base/io/unique_fd.h"
#include "base/result.h"

namespace shunt {

// An open file that a real process can use through a descriptor of the kernel's. That process and
// every stream of the file see each other's writes at once. One task uses it at a time.
class Lendable {
 public:
  // `flags` hold the access mode, which is the stream's own, and perhaps O_APPEND and O_NONBLOCK.
  virtual Expected<UniqueFd> Lend(int flags) = 0;

  // For a file that takes room on the host's disk, what the borrower keeps in place of the stream.
  // Calling it charges what the process has written, and so may end the line. It answers whether
  // the file has large holes, which a mapping could fill even after its descriptor is closed.
  using Watch = std::move_only_function<bool()>;
  virtual Expected<Watch> WatchLoan() { return Watch(); }

  // Whether the stream must stay open for as long as the descriptor is. The rest is for these.
  virtual bool backs_loan() const { return false; }
  virtual bool IsStillLent() { return false; }
  // Both charge what the process has written to storage, and so may end the line.
  virtual void ChargeLoan() {}
  virtual void EndLoan() {}

 protected:
  ~Lendable() = default;
};

}  // namespace shunt
