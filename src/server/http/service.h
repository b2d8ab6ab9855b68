#pragma once

#include <atomic>

#include "server/http/forwarder.h"
#include "server/http/listener.h"
#include "server/http/registry.h"

namespace shunt::server::http {

// What the routes of one server share. Thread-safe.
struct Service {
  const Options& options;
  const Log& log;
  Listener& listener;
  ServerStore& store;
  Metrics metrics;
  Opener opener{options, store, metrics};
  Registry registry{options, store, opener, log};
  Forwarder forwarder;
  Usage usage;
  SessionUsages session_usages;
  std::atomic<int> unchecked_tokens{0};  // Of requests that wait for the store to tell.
  std::atomic<bool> is_stopping{false};
  std::atomic<Deadline> last_request{};
};

}  // namespace shunt::server::http
