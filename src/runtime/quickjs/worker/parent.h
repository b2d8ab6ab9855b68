#pragma once

#include <string>
#include <string_view>

#include "base/processes/worker/channel.h"

namespace shunt::runtime::quickjs {

// The worker's link to shunt. It gathers what is printed, to send it in few frames.
class Parent {
 public:
  void Print(bool to_stderr, std::string_view bytes) {
    if (to_stderr != printed_to_stderr_) QueuePrinted();
    printed_to_stderr_ = to_stderr;
    while (printed_.size() + bytes.size() > kLargestPiece) {
      const std::string_view piece = bytes.substr(0, kLargestPiece - printed_.size());
      printed_ += piece;
      bytes.remove_prefix(piece.size());
      Flush();
    }
    printed_ += bytes;
  }

  void Send(std::string_view frame) {
    QueuePrinted();
    channel_.Queue(frame);
    channel_.Flush();
  }
  std::string_view Receive() { return channel_.Receive(); }

  void Flush() {
    QueuePrinted();
    channel_.Flush();
  }

 private:
  static constexpr std::size_t kLargestPiece = 64 << 10;

  void QueuePrinted() {
    if (printed_.empty()) return;
    channel_.Queue(PackFields({printed_to_stderr_ ? "stderr" : "stdout", printed_}));
    printed_.clear();
  }

  worker::Channel channel_;
  std::string printed_;
  bool printed_to_stderr_ = false;
};

}  // namespace shunt::runtime::quickjs
