#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "server/http/exchange.h"
#include "server/http/options.h"
#include "shunt/error.h"

namespace shunt::server::http {

// Accepts connections, gives each a thread, and notices when a client goes.
class Listener {
 public:
  // It may throw Failure.
  using Handler = std::function<void(Exchange&)>;

  Listener(const Options& options, Handler handler);
  ~Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  // Returns the server's URL.
  Expected<std::string> Bind();
  // Until Stop(), which any thread may call. Then it takes no new request.
  void Run();
  void Stop();
  void AwaitRequests(std::chrono::seconds patience);
  // Breaks every connection, and waits for its thread.
  void Close();

  std::size_t connection_count();

 private:
  void Accept();
  void Refuse(Connection& connection, const std::string& why);
  void Converse(Connection& connection);
  bool Answer(Exchange& exchange);

  const Options& options_;
  const Handler handler_;
  const int events_;
  const int stop_event_;
  int socket_ = -1;
  std::atomic<bool> is_stopping_{false};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<int, std::unique_ptr<Connection>> connections_;  // By socket.
  std::deque<std::unique_ptr<Connection>> refused_;
  int requests_ = 0;
};

}  // namespace shunt::server::http
