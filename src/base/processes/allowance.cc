#include "base/processes/allowance.h"

#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>

#include "base/processes/proc_file.h"

namespace shunt {

Allowance::Allowance(pid_t worker, UniqueFd socket, std::size_t stack_bytes)
    : worker_(worker), socket_(std::move(socket)), stack_bytes_(stack_bytes) {}

bool Allowance::Set(std::size_t bytes) {
  if (bytes == bytes_) return true;
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_max, bytes + std::min(stack_bytes_, ~bytes));
  if (prlimit(worker_, RLIMIT_DATA, &limit, nullptr) != 0) return false;
  bytes_ = bytes;
  return true;
}

std::size_t Allowance::Used() const {
  const std::size_t mapped = ProcFile::StatusOf(worker_).Bytes({"VmData"}).value_or(0);
  return mapped - std::min(mapped, stack_bytes_);
}

std::optional<std::uint64_t> Allowance::TakeRequest() const {
  std::uint64_t bytes = 0;
  if (recv(socket(), &bytes, sizeof bytes, MSG_DONTWAIT) <= 0) return std::nullopt;
  return bytes;
}

void Allowance::Answer(bool is_granted) const {
  send(socket(), &is_granted, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

}  // namespace shunt
