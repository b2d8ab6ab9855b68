#include "net/dial.h"

#include <netdb.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <csignal>

#include "base/tasks/host_call.h"
#include "net/http/message.h"

namespace shunt::net {
namespace {

using Addresses = std::vector<IpAddress>;

Addresses AskResolver(const std::string& name) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* list = nullptr;
  if (getaddrinfo(name.c_str(), nullptr, &hints, &list) != 0) return {};
  Addresses addresses;
  for (const addrinfo* entry = list; entry != nullptr; entry = entry->ai_next)
    addresses.push_back(IpAddress::OfSocketName(
        {reinterpret_cast<const char*>(entry->ai_addr), entry->ai_addrlen}));
  freeaddrinfo(list);
  return addresses;
}

Expected<Addresses> LookUp(const Host& host, Deadline until) {
  if (host.address) return Addresses{*host.address};
  if (host.IsLoopback()) return Addresses{IpAddress::Loopback(), *IpAddress::Parse("::1")};
  Task task(Task::Current());
  if (until != kNever) task.SetAlarm(until, SIGKILL);
  const TaskScope scope(task);
  try {
    Addresses addresses = SHUNT_TRY(CallHost([name = host.name] { return AskResolver(name); }));
    if (addresses.empty()) return Fail(kUnknownHost, "Could not resolve host: " + host.name);
    return addresses;
  } catch (const Killed&) {
    if (!task.alarm_rang()) throw;
    return Fail(ETIMEDOUT);
  }
}

Expected<UniqueFd> StartConnecting(const IpAddress& address, std::uint16_t port) {
  UniqueFd made(
      socket(address.is_v4() ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!made) return Fail(errno);
  const int on = 1;
  setsockopt(made.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  setsockopt(made.get(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
  const std::string name = address.SocketName(port);
  if (connect(made.get(), reinterpret_cast<const sockaddr*>(name.data()), name.size()) != 0 &&
      errno != EINPROGRESS)
    return Fail(errno);
  return made;
}

// Each address gets a head start on the next, as RFC 8305 has it.
Expected<Dialed> ConnectToAny(Addresses addresses, std::uint16_t port, Patience patience) {
  const Deadline until = patience.until;
  constexpr std::chrono::milliseconds kHeadStart{250};
  constexpr std::size_t kMostTried = 16;
  const auto other_family =
      std::ranges::find(addresses, !addresses.front().is_v4(), &IpAddress::is_v4);
  if (other_family != addresses.end())
    std::rotate(addresses.begin() + 1, other_family, other_family + 1);
  addresses.resize(std::min(addresses.size(), kMostTried));
  std::vector<Dialed> racing;
  std::optional<Error> first_failure;
  for (auto next = addresses.begin(); next != addresses.end() || !racing.empty();) {
    if (next != addresses.end()) {
      const IpAddress& address = *next++;
      Expected<UniqueFd> started = StartConnecting(address, port);
      if (!started) {
        if (!first_failure) first_failure = started.error();
        continue;
      }
      racing.push_back({*std::move(started), address});
    }
    std::vector<pollfd> events;
    for (const Dialed& each : racing) events.push_back({each.socket.get(), POLLOUT, 0});
    events.push_back({patience.client, 0, 0});
    if (!WaitForFds(events, next != addresses.end() ? std::min(until, After(kHeadStart)) : until)) {
      if (Clock::now() >= until) return Fail(ETIMEDOUT);
      continue;
    }
    const auto done =
        racing.begin() + (std::ranges::find_if(events, &pollfd::revents) - events.begin());
    if (done == racing.end()) return Fail(EPIPE);
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(done->socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    if (error == 0) return std::move(*done);
    first_failure = Error{.code = error};
    racing.erase(done);
  }
  return std::unexpected(*first_failure);
}

Expected<UniqueFd> AskForTunnel(UniqueFd socket, const Proxy& proxy, const Endpoint& to,
                                Deadline until) {
  Channel channel(std::move(socket));
  MessageHead request{.method = "CONNECT", .target = to.Text(), .fields = {{"Host", to.Text()}}};
  if (!proxy.authorization.empty()) request.Set("Proxy-Authorization", proxy.authorization);
  SHUNT_TRY(channel.Write(request.Text()));
  if (!SHUNT_TRY(channel.Fill(until))) return Fail(ECONNRESET);
  const MessageHead response = SHUNT_TRY(MessageReader::ForResponse(channel, request)->ReadHead());
  if (response.status / 100 == 2) return channel.TakeSocket();
  return Fail(ECONNREFUSED,
              fmt::format("the host's proxy answered {} for {}", response.status, to.Text()));
}

// The proxy looks the name up for itself. The host may be unable to, but it heeds what it can see.
Expected<Dialed> DialProxy(const Network& network, const Attempt& attempt, Scheme scheme,
                           Patience patience) {
  const Proxy proxy = SHUNT_TRY(network.uplink.settings->ProxyFor(scheme));
  if (network.gate.JudgesAddressesOf(attempt.to)) {
    for (const IpAddress& address : LookUp(attempt.to.host, patience.until).value_or(Addresses()))
      SHUNT_TRY(network.gate.AdmitAddresses(attempt, {&address, 1}));
  }
  constexpr std::string_view kPlace = "the host's proxy";
  const Addresses addresses =
      SHUNT_TRY(Within(kPlace, LookUp(proxy.endpoint.host, patience.until)));
  Dialed dialed = SHUNT_TRY(Within(kPlace, ConnectToAny(addresses, proxy.endpoint.port, patience)));
  if (scheme == Scheme::kHttp) {
    dialed.proxy = proxy;
  } else {
    dialed.socket =
        SHUNT_TRY(AskForTunnel(std::move(dialed.socket), proxy, attempt.to, patience.until));
  }
  return dialed;
}

Expected<Dialed> DialDirectly(const Network& network, const Attempt& attempt, Patience patience) {
  const Addresses found = SHUNT_TRY(LookUp(attempt.to.host, patience.until));
  return ConnectToAny(SHUNT_TRY(network.gate.AdmitAddresses(attempt, found)), attempt.to.port,
                      patience);
}

}  // namespace

Expected<Dialed> Dial(const Network& network, const Attempt& attempt, Scheme scheme,
                      Patience patience) {
  Expected<Dialed> dialed = network.uplink.settings->HasProxyFor(attempt.to, scheme)
                                ? DialProxy(network, attempt, scheme, patience)
                                : DialDirectly(network, attempt, patience);
  if (dialed) network.gate.NoteConnected(attempt, dialed->peer);
  return dialed;
}

}  // namespace shunt::net
