#include "server/http/listener.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>

#include "base/shared_library.h"
#include "base/tasks/thread_pool.h"

namespace shunt::server::http {
namespace {

Expected<std::unique_ptr<Transport>> LoadTransport(const TransportOptions& options) {
  static const SharedLibrary kModule("http.so");
  SHUNT_TRY(kModule.Check());
  return std::unique_ptr<Transport>(SHUNT_IMPORT(kModule, ShuntMakeTransport)(options));
}

// Enough for all of the server's own clients to connect at once, and few of the descriptors.
std::size_t MostStrangers(const Options& options) {
  constexpr std::size_t kLeast = 256;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::min<std::size_t>(std::max(kLeast, options.most_connections), limit.rlim_cur / 8);
}

template <typename Step>
void Answer(Exchange& exchange, Step step) {
  try {
    step(exchange);
  } catch (...) {
    exchange.Fail(CurrentFailure());
  }
}

}  // namespace

Expected<std::string> Listener::Bind() {
  transport_ =
      SHUNT_TRY(LoadTransport({options_.host, options_.port, options_.tls_certificate.value_or(""),
                               options_.tls_key.value_or(""), MostStrangers(options_),
                               [this](const WirePtr& wire) { Receive(wire); }}));
  return transport_->Bind();
}

void Listener::Refuse() {
  const std::lock_guard lock(mutex_);
  is_stopping_ = true;
}

void Listener::Conclude(Exchange& exchange, Deadline start) const {
  exchange.Finish();
  if (!log_.is_json()) return;
  log_.Note("request", {{"method", exchange.method()},
                        {"path", exchange.path()},
                        {"status", exchange.status()},
                        {"caller", exchange.caller.empty() ? Json() : Json(exchange.caller)},
                        {"duration", std::chrono::duration<double>(Clock::now() - start).count()}});
}

void Listener::Receive(const WirePtr& wire) {
  std::unique_lock lock(mutex_);
  ++requests_;
  const bool is_late = is_stopping_;
  lock.unlock();
  wire->Keep(std::shared_ptr<void>(this, [this](void*) { EndRequest(); }));

  const auto exchange = std::make_shared<Exchange>(wire);
  const Deadline start = Clock::now();
  Work work;
  Answer(*exchange, [&](Exchange& asked) {
    asked.ReadTarget();
    if (is_late) throw Unavailable("the server is stopping");
    work = screen_(asked);
  });
  if (!work) return Conclude(*exchange, start);
  const Expected<void> started =
      RunOnPool([this, exchange, start, work = std::move(work)]() mutable {
        Answer(*exchange, std::cref(work));
        Conclude(*exchange, start);
        work = nullptr;  // What it holds must go while the request still counts.
      });
  if (!started) {
    exchange->Fail(
        {429, "cannot start a thread: " + started.error().Message(), "Retry-After: 1\r\n"});
  }
}

void Listener::EndRequest() {
  const std::lock_guard lock(mutex_);
  if (--requests_ == 0) changed_.notify_all();
}

void Listener::AwaitRequests(Deadline until) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, until, [this] { return requests_ == 0; });
}

void Listener::Close() {
  transport_->CloseConnections();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return requests_ == 0; });
  lock.unlock();
  transport_.reset();
}

}  // namespace shunt::server::http
