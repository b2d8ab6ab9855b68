#include "net/relay.h"

#include <sys/socket.h>

#include <algorithm>

#include "base/tasks/task.h"
#include "base/tasks/wait.h"
#include "base/text/text.h"
#include "net/tls/authority.h"
#include "net/tls/client_hello.h"

namespace shunt::net {
namespace {

// No web server would take these bytes for a request.
bool CannotBeHttp(std::string_view start) {
  const auto first = static_cast<unsigned char>(start.front());
  const std::string_view line = start.substr(0, start.find('\n'));
  const bool has_no_path =
      line.size() < start.size() && !TrimSpace(line).empty() && !line.contains('/');
  return first < '\t' || first > '~' || has_no_path;
}

bool LooksLikeHttp(std::string_view start) {
  const std::size_t end = start.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return end != 0 && end != std::string_view::npos && start.substr(end).starts_with(" /");
}

// False if the server speaks first, or may be about to.
bool AwaitClient(Channel& client, Route& route) {
  constexpr std::chrono::milliseconds kTimeToSpeak{500};
  const bool is_for_web = IsWebPort(route.to().port) || route.judges_requests();
  std::array events{pollfd{client.socket(), POLLIN},
                    pollfd{route.dialed() ? route.dialed()->socket.get() : -1, POLLIN}};
  WaitForFds(events, route.dialed() || is_for_web ? kNever : After(kTimeToSpeak));
  return events[0].revents != 0;
}

Expected<void> ConnectAndTunnel(Channel& client, Route& route, Scheme scheme) {
  SHUNT_TRY(route.Connect(scheme, {}));
  Channel server(std::move(route.dialed()->socket));
  Tunnel(client, server);
  return {};
}

Expected<void> RelayTls(Channel& client, Route& route, const Remark& remark) {
  const Host name = SHUNT_TRY(PeekServerName(client)).value_or(route.to().host);
  SHUNT_TRY(route.AddName(name));
  if (!route.IsInspected()) return ConnectAndTunnel(client, route, Scheme::kHttps);
  Authority* const authority = SHUNT_TRY(Authority::OfProcess());
  if (const Expected<void> opened = client.StartTls(SHUNT_TRY(authority->NewSession(name)));
      !opened) {
    return Fail(EPROTO, fmt::format("{}. Its requests pass through shunt, so the program must "
                                    "trust the certificates in $SSL_CERT_FILE",
                                    opened.error().Message()));
  }
  return RelayRequests(client, route, name, remark);
}

void Copy(Channel& from, Channel& to) {
  do {
    if (!to.Write(from.buffered())) return static_cast<void>(shutdown(from.socket(), SHUT_RD));
    from.Consume(from.buffered().size());
  } while (from.Fill().value_or(false));
  to.EndWriting();
}

}  // namespace

Expected<void> Relay(Channel& client, Route& route, const Remark& remark) {
  const bool has_greeting = !AwaitClient(client, route) && route.dialed();
  if (!client.IsReady()) {
    // Silence alone must not be a way past the inspection.
    if (has_greeting || !route.IsInspected())
      return ConnectAndTunnel(client, route, Scheme::kOther);
    SHUNT_TRY(client.Fill());
  }
  const std::string_view start = client.buffered();
  if (start.empty())
    return route.dialed() && !route.IsInspected() ? ConnectAndTunnel(client, route, Scheme::kOther)
                                                  : Expected<void>();
  if (start.front() == kHandshakeRecord) return RelayTls(client, route, remark);
  const bool is_guarded = route.IsInspected() || IsWebPort(route.to().port);
  if (is_guarded ? !CannotBeHttp(start) : route.HasProxy(Scheme::kHttp) && LooksLikeHttp(start))
    return RelayRequests(client, route, std::nullopt, remark);
  SHUNT_TRY(route.AdmitRequest({}));
  return ConnectAndTunnel(client, route, Scheme::kOther);
}

void Tunnel(Channel& client, Channel& server) {
  server.ReadOnlyFor(client);
  TaskGroup directions;
  directions.Add([&] {
    try {
      Copy(client, server);
    } catch (const Killed&) {
      // The other direction is killed too.
    }
  });
  Copy(server, client);
  directions.Join();
}

}  // namespace shunt::net
