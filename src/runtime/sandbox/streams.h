#pragma once

#include <functional>
#include <vector>

#include "base/io/unique_fd.h"
#include "toolkit/process.h"
#include "vfs/file_stream.h"

namespace shunt::runtime::sandbox {

// The pipes and files that stand for a command's streams in a real process: the standard three, and
// those that its arguments name as /dev/fd/N. One task uses it at a time.
class Streams {
 public:
  // Throws Unreachable.
  explicit Streams(const Process& process);
  ~Streams();
  Streams(const Streams&) = delete;
  Streams& operator=(const Streams&) = delete;

  // Calls `attach` with each of the program's descriptor numbers and the descriptor to put there.
  void HandOver(const std::function<void(int number, int fd)>& attach);

  // Each of these needs a task of its own. Feeding may never end unless it is killed.
  std::size_t input_count() const { return inputs_.size(); }
  void FeedInput(std::size_t index);
  void CarryOutput();
  // After them: what the program has not read stays for the stream's next reader.
  void GiveBackInput();

  // Both charge what the program has written to a redirected file, and so may end the line.
  void ChargeFiles();
  void ReleaseFiles();

 private:
  struct Pipe {
    std::vector<int> numbers;  // After 2>&1 there are two, so that the order of writes holds.
    Stream* stream;
    UniqueFd near;
    UniqueFd far;
  };

  // A program must see a file as one: it may seek or map it, and node exits without waiting for a
  // pipe.
  struct File {
    int number;
    FileStream* stream;
    int fd;
  };

  Streams() = default;
  void Add(int number, Stream& stream, bool is_input);

  std::vector<Pipe> inputs_;
  std::vector<Pipe> outputs_;
  std::vector<File> files_;
  UniqueFd no_input_;
};

}  // namespace shunt::runtime::sandbox
