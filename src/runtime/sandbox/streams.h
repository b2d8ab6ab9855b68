#pragma once

#include <functional>
#include <vector>

#include "base/unique_fd.h"
#include "command/process.h"

namespace shunt::runtime::sandbox {

// The pipes that stand for a command's streams in a real process: the standard three, and those
// that its arguments name as /dev/fd/N.
class Streams {
 public:
  // Throws Unreachable.
  explicit Streams(const Process& process);

  // Calls `attach` with each of the program's descriptor numbers and the pipe end to put there.
  void HandOver(const std::function<void(int number, int fd)>& attach);

  // Each of these needs a task of its own. Feeding may never end unless it is killed.
  std::size_t input_count() const { return inputs_.size(); }
  void FeedInput(std::size_t index);
  void CarryOutput();
  // After them: what the program has not read stays for the stream's next reader.
  void GiveBackInput();

 private:
  struct Pipe {
    std::vector<int> numbers;  // After 2>&1 there are two, so that the order of writes holds.
    Stream* stream;
    UniqueFd near;
    UniqueFd far;
  };

  void Add(int number, Stream& stream, bool is_input);

  std::vector<Pipe> inputs_;
  std::vector<Pipe> outputs_;
};

}  // namespace shunt::runtime::sandbox
