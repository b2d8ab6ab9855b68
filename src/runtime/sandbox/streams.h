#pragma once

#include <array>
#include <span>

#include "base/descriptors.h"
#include "base/unique_fd.h"

namespace shunt::runtime::sandbox {

// The pipes that stand for a command's three streams in a real process.
class Streams {
 public:
  // Throws Unreachable.
  explicit Streams(const Descriptors& fds);

  // The program's stdin, stdout and stderr.
  std::array<int, 3> far_ends() const;
  // Once the program has its own copies.
  void CloseFarOutputs();

  // Each of these two needs a task of its own. The first may never end unless it is killed.
  void FeedInput();
  void CarryOutput();
  // After both: what the program has not read stays for the next reader of stdin.
  void GiveBackInput();

 private:
  struct Pipe {
    UniqueFd near;
    UniqueFd far;
  };

  static Pipe MakePipe(bool is_input);
  bool Carry(int number, std::span<char> buffer);

  const Descriptors& fds_;
  std::array<Pipe, 3> pipes_;  // After 2>&1 there is no third, so that the order holds.
};

}  // namespace shunt::runtime::sandbox
