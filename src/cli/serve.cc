#include "cli/serve.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <future>

#include "cli/arguments.h"
#include "cli/host_io.h"
#include "cli/signal_watcher.h"
#include "server/http/http_server.h"
#include "server/http/tokens.h"
#include "server/state/migration.h"

namespace shunt::cli {
namespace {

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

// No program that shunt starts has a use for these variables.
std::optional<std::string> TakeVariable(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr) return std::nullopt;
  std::string taken = value;
  unsetenv(name);
  return taken;
}

std::optional<std::string> TakeUnlessEmpty(const char* name) {
  std::optional<std::string> value = TakeVariable(name);
  return value == "" ? std::nullopt : value;
}

}  // namespace

int ServeHttp(server::http::Options options) {
  const std::optional<std::string> given = TakeVariable("SHUNT_TOKEN");
  const std::string token = options.token = given.value_or(server::http::NewSecret());
  if (token.empty() || std::ranges::any_of(token, [](char c) { return c <= ' ' || c > '~'; })) {
    return Refuse("SHUNT_TOKEN must be printable ASCII, without a space or a line end");
  }
  options.state_key = TakeUnlessEmpty("SHUNT_STATE_KEY").or_else([&] { return given; });
  options.webhook_secret = TakeUnlessEmpty("SHUNT_WEBHOOK_SECRET").value_or(given.value_or(""));
  if (const auto state = TakeUnlessEmpty("SHUNT_STATE"); !options.state) options.state = state;
  if (!given && options.state && server::NamesPostgres(*options.state))
    return Refuse("servers that share PostgreSQL need the same SHUNT_TOKEN, so set one");
  RaiseDescriptorLimit();

  // A second signal ends the program at once.
  std::promise<void> signalled;
  const SignalWatcher watcher(
      [&, is_first = true](int /*signal*/) mutable {
        if (is_first) signalled.set_value();
        return std::exchange(is_first, false);
      },
      [] {});
  const server::http::Log log(options.log_format == "json");
  server::http::HttpServer server(std::move(options));
  const Expected<std::string> url = server.Start();
  if (!url) {
    log.Warn(url.error().message);
    return kUsageError;
  }
  Print(given
            ? fmt::format("listening on {}\n", *url)
            : fmt::format("listening on {0}\ntoken: {1}\nconsole: {0}/#token={1}\n", *url, token));
  signalled.get_future().wait();
  server.Stop();
  return 0;
}

int MigrateState(const std::string& from, const std::string& to) try {
  const std::size_t count = server::Migrate(from, to, Complain);
  return Print(fmt::format("copied {} workspace{}\n", count, count == 1 ? "" : "s"));
} catch (const std::exception& error) {
  Complain(fmt::format("nothing is migrated: {}", error.what()));
  return 1;
}

}  // namespace shunt::cli
