#include "cli/serve.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>

#include "cli/arguments.h"
#include "cli/host_io.h"
#include "cli/signal_watcher.h"
#include "server/http/router.h"
#include "server/http/tokens.h"

namespace shunt::cli {
namespace {

constexpr std::chrono::seconds kTimeToFinish{5};
constexpr std::chrono::seconds kTimeToAnswer{2};

// The usual soft limit is no more than the connections alone may take.
void RaiseDescriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 65536));
  setrlimit(RLIMIT_NOFILE, &limit);
}

int Refuse(std::string_view message) {
  Complain(message);
  return kUsageError;
}

}  // namespace

int ServeHttp(server::http::Options options) {
  const char* const given = std::getenv("SHUNT_TOKEN");
  const std::string token = given != nullptr ? given : server::http::NewSecret();
  if (token.empty() || std::ranges::any_of(token, [](char c) { return c <= ' ' || c > '~'; })) {
    return Refuse("SHUNT_TOKEN must be printable ASCII, without a space or a line end");
  }
  if (given != nullptr) options.state_key = token;
  if (const char* const key = std::getenv("SHUNT_STATE_KEY"); key != nullptr && *key != '\0')
    options.state_key = key;
  // No program that shunt starts has a use for them.
  for (const char* name : {"SHUNT_TOKEN", "SHUNT_STATE_KEY"}) unsetenv(name);
  RaiseDescriptorLimit();

  server::http::Registry registry(options);
  std::optional<server::http::Service> service;
  server::http::Listener listener(options, [&](server::http::Exchange& exchange) {
    return server::http::Route(*service, token, exchange);
  });
  service.emplace(options, registry, listener);
  // A second signal ends the program at once.
  const SignalWatcher watcher(
      [&, is_first = true](int /*signal*/) mutable {
        listener.Stop();
        return std::exchange(is_first, false);
      },
      [] {});

  const Expected<std::string> url = listener.Bind();
  if (!url) return Refuse(url.error().message);
  if (const Expected<void> opened = registry.Open(Complain); !opened)
    return Refuse(opened.error().message);
  Print(given != nullptr
            ? fmt::format("listening on {}\n", *url)
            : fmt::format("listening on {0}\ntoken: {1}\nconsole: {0}/#token={1}\n", *url, token));
  listener.Run();
  listener.AwaitRequests(kTimeToFinish);
  registry.Close();
  listener.AwaitRequests(kTimeToAnswer);
  listener.Close();
  return 0;
}

}  // namespace shunt::cli
