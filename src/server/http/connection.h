#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

namespace shunt::server::http {

// A client's socket. One thread reads it; the rest is thread-safe.
class Connection {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  explicit Connection(int socket) : socket_(socket) {}
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // What has arrived and is not consumed. Empty once the client has gone, or at `until`.
  std::string_view Peek(Deadline until);
  void Consume(std::size_t count) { received_.erase(0, count); }
  // False if the client has gone, or has taken nothing for a long time.
  bool Send(std::string_view bytes);
  // Lets the client read an early answer, which closing over unread bytes would destroy.
  void Drain();
  void Break() const;

  void NoteGone();
  bool is_gone() const { return is_gone_; }
  // `action` is called when the client goes, or at once if it has. It replaces the one before.
  void WhenGone(std::function<void()> action);

  int socket() const { return socket_; }

 private:
  const int socket_;
  std::string received_;
  std::mutex mutex_;
  std::atomic<bool> is_gone_{false};
  std::function<void()> when_gone_;
};

}  // namespace shunt::server::http
