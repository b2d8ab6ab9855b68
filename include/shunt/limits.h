#pragma once

#include <chrono>
#include <cstddef>

namespace [[gnu::visibility("default")]] shunt {

// What a session may use. Passing a limit ends the line with a message that names its key.
struct Limits {
  // Of one line, and of each job that a line starts.
  std::chrono::duration<double> timeout{600};
  // Bytes that a session's variables, commands, workers and programs hold at once.
  std::size_t memory = std::size_t{512} << 20;
  // Bytes that one line may print, on both streams together.
  std::size_t output = std::size_t{16} << 20;
  // Nested functions, substitutions, scripts and wrappers.
  std::size_t depth = 1000;
  // Background jobs and pipeline stages of a session that run at once.
  std::size_t jobs = 512;
  // Bytes that a workspace's RAM mounts hold together.
  std::size_t storage = std::size_t{768} << 20;
  // Bytes that a workspace adds to its disk mounts, and that one apply writes.
  std::size_t disk = std::size_t{16} << 30;
  // Bytes that only a workspace's snapshots hold. Past it, no further one is taken.
  std::size_t snapshots = std::size_t{4} << 30;
};

}  // namespace shunt
