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
  } catch (const Failure& failure) {
    exchange.Fail(failure);
  } catch (const std::exception& error) {
    exchange.Fail({500, fmt::format("internal error: {}", error.what())});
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

void Listener::Run() {
  transport_->Start();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return is_stopping_; });
  transport_->StopAccepting();
}

void Listener::Stop() {
  const std::lock_guard lock(mutex_);
  is_stopping_ = true;
  changed_.notify_all();
}

void Listener::Receive(const WirePtr& wire) {
  std::unique_lock lock(mutex_);
  ++requests_;
  const bool is_late = is_stopping_;
  lock.unlock();
  wire->Keep(std::shared_ptr<void>(this, [this](void*) { EndRequest(); }));

  const auto exchange = std::make_shared<Exchange>(wire);
  Work work;
  Answer(*exchange, [&](Exchange& asked) {
    asked.ReadTarget();
    if (is_late) throw Failure{503, "the server is stopping"};
    work = screen_(asked);
  });
  if (!work) return;
  const Expected<void> started =
      RunOnPool([exchange, work = std::move(work)] { Answer(*exchange, std::cref(work)); });
  if (!started) {
    exchange->Fail(
        {429, "cannot start a thread: " + started.error().Message(), "Retry-After: 1\r\n"});
  }
}

void Listener::EndRequest() {
  const std::lock_guard lock(mutex_);
  if (--requests_ == 0 && is_stopping_) changed_.notify_all();
}

void Listener::AwaitRequests(std::chrono::seconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [this] { return requests_ == 0; });
}

void Listener::Close() {
  transport_->CloseConnections();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return requests_ == 0; });
  lock.unlock();
  transport_.reset();
}

}  // namespace shunt::server::http
