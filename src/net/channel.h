#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "base/io/unique_fd.h"
#include "base/result.h"
#include "base/tasks/charge.h"
#include "base/tasks/clock.h"

struct ssl_st;

namespace shunt::net {

// A connected socket, perhaps with TLS, and what has been read from it. Its waits are those of
// base/tasks/wait.h. One task may read while another writes.
class Channel {
 public:
  explicit Channel(UniqueFd socket);
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  int socket() const { return socket_.get(); }
  UniqueFd TakeSocket() { return std::move(socket_); }
  // A read gives up, as at the end, once `other` has been closed by its peer.
  void ReadOnlyFor(const Channel& other) { reader_ = other.socket(); }

  // It stays valid after Consume(), until the next call that reads.
  std::string_view buffered() const { return {buffer_.get() + begin_, end_ - begin_}; }
  void Consume(std::size_t count) { begin_ += count; }
  // Reads more. False at the end. Fails with EMSGSIZE if the buffer is full, or ETIMEDOUT.
  Expected<bool> Fill(Deadline until = kNever);
  // Whether there is something to consume, or the end has come. It never waits.
  bool IsReady();

  Expected<void> Write(std::string_view bytes);
  void EndWriting();

  // Takes `session`, and shakes hands. What is buffered belongs to the handshake.
  Expected<void> StartTls(ssl_st* session);

 private:
  // Zero at the end. Fails with EAGAIN.
  Expected<std::size_t> TryRead();
  Expected<std::size_t> Receive(char* into, std::size_t room) const;
  Expected<std::size_t> ReceiveRecords();
  Expected<void> Send(std::string_view bytes) const;
  std::string TakeRecords();
  Error DescribeTlsFailure() const;

  UniqueFd socket_;
  int reader_ = -1;
  Charge descriptor_{Resource::kDescriptors, 1};
  Charge memory_;
  std::unique_ptr<char[]> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  ssl_st* tls_ = nullptr;
  std::mutex tls_mutex_;
};

}  // namespace shunt::net
