#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/unique_fd.h"

namespace shunt::runtime::docker {

// A connection to an engine. One task may send while another receives. Failures throw Unreachable.
class Socket {
 public:
  // `host` is unix://PATH or tcp://HOST[:PORT].
  Socket(std::string host, Deadline until);

  // Waits for room and returns how much was sent, which is 0 once the engine has hung up.
  std::size_t SendSome(std::string_view bytes, Deadline until = kNever);
  // False if the engine has hung up.
  bool Send(std::string_view bytes, Deadline until = kNever);
  void FinishSending();

  // The next bytes, in `buffer`. None means the end.
  std::string_view Receive(std::span<char> buffer, Deadline until = kNever);

  int fd() const { return fd_.get(); }
  [[noreturn]] void Fail(std::string_view cause) const;

 private:
  void ConnectUnix(std::string_view path, Deadline until);
  void ConnectTcp(std::string_view address, Deadline until);
  void Await(short events, Deadline until);

  std::string host_;
  UniqueFd fd_;
};

}  // namespace shunt::runtime::docker
