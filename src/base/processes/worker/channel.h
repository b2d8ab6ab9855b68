#pragma once

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <string_view>

#include "base/formats/fields.h"

namespace shunt::worker {

// A worker's end of the frames that base/processes/workers.h describes. The worker leaves as soon
// as its parent has gone.
class Channel {
 public:
  // Holds a frame back until the next Flush() or Receive().
  void Queue(std::string_view frame) { AppendField(outgoing_, frame); }

  void Flush() {
    for (std::string_view rest = outgoing_; !rest.empty();) {
      const ssize_t written = write(STDOUT_FILENO, rest.data(), rest.size());
      if (written < 0 && errno != EINTR) _exit(0);
      if (written > 0) rest.remove_prefix(written);
    }
    outgoing_.clear();
  }

  // The next frame. It is valid until the next call.
  std::string_view Receive() {
    Flush();
    std::copy(incoming_.begin() + taken_, incoming_.begin() + filled_, incoming_.begin());
    filled_ -= taken_;
    Fill(kLengthSize);
    taken_ = kLengthSize + ReadLength(incoming_);
    Fill(taken_);
    return std::string_view(incoming_).substr(kLengthSize, taken_ - kLengthSize);
  }

 private:
  static constexpr std::size_t kLeastBuffer = 16 << 10;

  void Fill(std::size_t size) {
    incoming_.resize(std::max({incoming_.size(), size, kLeastBuffer}));
    while (filled_ < size) {
      const ssize_t got = read(STDIN_FILENO, &incoming_[filled_], incoming_.size() - filled_);
      if (got == 0 || (got < 0 && errno != EINTR)) _exit(0);
      if (got > 0) filled_ += got;
    }
  }

  std::string outgoing_;
  std::string incoming_;
  std::size_t taken_ = 0;
  std::size_t filled_ = 0;
};

}  // namespace shunt::worker
