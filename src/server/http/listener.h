#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "server/http/exchange.h"
#include "server/http/options.h"

namespace shunt::server::http {

// Takes requests from the transport, and gives a thread to each one that needs it. Thread-safe.
class Listener {
 public:
  // Neither may keep the exchange, and both may throw Failure.
  using Work = std::function<void(Exchange&)>;
  // It must not wait. It answers the request, or returns the work that will.
  using Screen = std::function<Work(Exchange&)>;

  Listener(const Options& options, Screen screen) : options_(options), screen_(std::move(screen)) {}

  // Returns the server's URL.
  Expected<std::string> Bind();
  // Until Stop(). Then it takes no new request.
  void Run();
  void Stop();
  void AwaitRequests(std::chrono::seconds patience);
  // Breaks every connection, and waits for the work on their requests.
  void Close();

  std::size_t connection_count() const { return transport_->connection_count(); }

 private:
  void Receive(const WirePtr& wire);
  void EndRequest();

  const Options& options_;
  const Screen screen_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_stopping_ = false;
  int requests_ = 0;
  std::unique_ptr<Transport> transport_;
};

}  // namespace shunt::server::http
