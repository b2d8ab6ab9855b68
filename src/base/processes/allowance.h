#pragma once

// How much memory a worker may have. The kernel refuses it more, and the worker's malloc then asks
// on a socket: it sends the bytes that it needs, and gets one byte back, which is 1 to try again.

#include <sys/types.h>

#include <cstdint>
#include <optional>

#include "base/io/unique_fd.h"
#include "base/processes/child.h"

namespace shunt {

inline constexpr int kAllowanceFd = Child::kExtraFd + 1;

// Our side. One thread uses it at a time.
class Allowance {
 public:
  static constexpr std::size_t kLeast = std::size_t{2} << 20;

  // `stack_bytes` is what the worker maps for its threads, and mostly leaves untouched. With no
  // socket, it cannot ask.
  Allowance(pid_t worker, UniqueFd socket, std::size_t stack_bytes);

  pid_t worker() const { return worker_; }
  int socket() const { return socket_.get(); }
  std::size_t bytes() const { return bytes_; }
  // False, with errno, if the kernel does not take it.
  bool Set(std::size_t bytes);
  // How much of it the worker has mapped.
  std::size_t Used() const;

  std::optional<std::uint64_t> TakeRequest() const;
  void Answer(bool is_granted) const;

 private:
  const pid_t worker_;
  const UniqueFd socket_;
  const std::size_t stack_bytes_;
  std::size_t bytes_ = 0;
};

}  // namespace shunt
