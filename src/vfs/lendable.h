#pragma once

#include <memory>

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
  class Watch {
   public:
    virtual ~Watch() = default;
    // Charges what the process has written, and so may end the line.
    virtual void ChargeWrites() {}
    // Whether the kernel knows of a writer, such as a mapping whose descriptor is closed.
    virtual bool MayBeWritten() { return false; }
  };
  virtual Expected<std::unique_ptr<Watch>> WatchLoan() { return nullptr; }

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
