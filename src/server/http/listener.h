#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "base/tasks/clock.h"
#include "server/http/exchange.h"
#include "server/http/log.h"
#include "server/http/options.h"

namespace shunt::server::http {

// Takes requests from the transport, and gives a thread to each one that needs it. Thread-safe.
class Listener {
 public:
  // Neither may keep the exchange, and both may throw Failure.
  using Work = std::function<void(Exchange&)>;
  // It must not wait. It answers the request, or returns the work that will.
  using Screen = std::function<Work(Exchange&)>;

  Listener(const Options& options, const Log& log, Screen screen)
      : options_(options), log_(log), screen_(std::move(screen)) {}

  // Returns the server's URL.
  Expected<std::string> Bind();
  std::string key_pin() const { return transport_->key_pin(); }
  void Start() { transport_->Start(); }
  void StopAccepting() { transport_->StopAccepting(); }
  // Later requests get 503.
  void Refuse();
  void AwaitRequests(Deadline until);
  // Breaks every connection, and waits for the work on their requests.
  void Close();

  std::size_t connection_count() const { return transport_->connection_count(); }

 private:
  void Receive(const WirePtr& wire);
  void Conclude(Exchange& exchange, Deadline start) const;
  void EndRequest();

  const Options& options_;
  const Log& log_;
  const Screen screen_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_stopping_ = false;
  int requests_ = 0;
  std::unique_ptr<Transport> transport_;
};

}  // namespace shunt::server::http
