#include "net/connector.h"

#include <sys/socket.h>

#include <csignal>

#include "net/relay.h"

namespace shunt::net {
namespace {

// What a program is told, as connect() would.
int ErrnoOf(const Error& error, const Gate& gate) {
  if (error.code == kRefused) return gate.is_open() ? ECONNREFUSED : ENETUNREACH;
  return error.code == kUnknownHost ? EHOSTUNREACH : error.code;
}

// A DNS message, or nothing at the end.
std::string ReadQuery(Channel& client) {
  while (true) {
    const std::string_view bytes = client.buffered();
    if (bytes.size() >= 2) {
      const std::size_t size =
          static_cast<unsigned char>(bytes[0]) << 8 | static_cast<unsigned char>(bytes[1]);
      if (bytes.size() >= 2 + size) {
        client.Consume(2 + size);
        return std::string(bytes.substr(2, size));
      }
    }
    if (!client.Fill().value_or(false)) return {};
  }
}

}  // namespace

Connector::~Connector() {
  std::unique_lock lock(mutex_);
  for (Task& task : tasks_) task.Signal(SIGKILL);
  task_ended_late_.wait(lock, [this] { return tasks_.empty(); });
}

void Connector::Drain() {
  constexpr std::chrono::seconds kMoment{5};
  std::unique_lock lock(mutex_);
  task_ended_.Wait(lock, [this] { return tasks_.empty(); }, After(kMoment));
}

void Connector::Spawn(TaskBody body) {
  std::unique_lock lock(mutex_);
  const auto task = tasks_.emplace(tasks_.end(), Task::Current());
  lock.unlock();
  // A program may handle any other signal, and go on.
  for (int number = 1; number < NSIG; ++number)
    task->SetDisposition(number, Task::Disposition::kIgnore);
  const auto forget = [this, task] {
    const std::lock_guard guard(mutex_);
    tasks_.erase(task);
    task_ended_.NotifyAll();
    task_ended_late_.notify_all();
  };
  try {
    StartThread([this, task, forget, body = std::move(body)]() mutable {
      try {
        const TaskScope scope(*task);
        std::exchange(body, nullptr)();
      } catch (const Stop&) {
        // The command or its line has ended.
      } catch (const std::exception& error) {
        Report({error.what(), EIO});
      }
      forget();
    });
  } catch (...) {
    forget();
    throw;
  }
}

void Connector::Report(Error error) {
  constexpr std::size_t kMostKept = 16;
  const std::lock_guard lock(mutex_);
  if (reports_.size() < kMostKept) reports_.push_back(std::move(error));
}

std::vector<Error> Connector::TakeReports() {
  const std::lock_guard lock(mutex_);
  return std::exchange(reports_, {});
}

void Connector::Carry(Channel& client, Route& route) {
  // So that the client and this task seldom wait for each other.
  constexpr int kSendBuffer = 512 << 10;
  setsockopt(client.socket(), SOL_SOCKET, SO_SNDBUF, &kSendBuffer, sizeof kSendBuffer);
  Expected<void> carried =
      Relay(client, route, [this](std::string_view text) { Report({std::string(text)}); });
  // A client sees for itself that a server has hung up.
  if (carried || carried.error().code == ECONNRESET || carried.error().code == EPIPE) return;
  if (const int code = carried.error().code;
      code != kRefused && code != kUnknownHost && code != kUntrusted)
    carried = Within(route.to().Text(), std::move(carried));
  Report(carried.error());
}

Expected<Connector::Link> Connector::ConnectInSession(const Endpoint& to, Deadline until) const {
  constexpr std::chrono::milliseconds kPause{10};
  auto [ours, theirs] = SHUNT_TRY(MakeSocketPair(SOCK_STREAM | SOCK_NONBLOCK));
  Loopback& loopback = network_.local.loopback();
  const IpAddress peer = to.host.address.value_or(IpAddress::Loopback());
  Backlog::Connection connection{std::move(theirs), loopback.NextFreePort()};
  while (true) {
    const Expected<void> offered =
        loopback.Connect(peer.is_v4() ? AF_INET : AF_INET6, to.port, connection);
    if (offered) return Link{std::move(ours), peer};
    if (offered.error().code != EAGAIN) return std::unexpected(offered.error());
    if (Clock::now() >= until) return Fail(ETIMEDOUT);
    SleepUntil(After(kPause));
  }
}

Expected<Connector::Link> Connector::Connect(const Attempt& attempt, const Options& options) {
  Attempt named = attempt;
  if (attempt.to.host.address)
    named.to.host = network_.local.stand_ins().HostAt(*attempt.to.host.address);
  if (!network_.gate.LeavesSession(named.to))
    return ConnectInSession(named.to, Clock::now() + options.timeout);
  const Deadline start = Clock::now();
  Route route = SHUNT_TRY(Route::Admit(network_, std::move(named)));
  if (!options.host_header.empty())
    SHUNT_TRY(route.AddName(SHUNT_TRY(Host::Parse(SplitPort(options.host_header).first))));
  Link link{.time_to_admit = Clock::now() - start};
  if (!route.judges_requests()) {
    SHUNT_TRY(route.Connect(options.scheme, {Clock::now() + options.timeout}));
    link.peer = route.dialed()->peer;
    if (!route.HasSecret() && !route.dialed()->proxy) {
      link.is_direct = true;
      link.socket = std::move(route.dialed()->socket);
      return link;
    }
  }
  auto [near, far] = SHUNT_TRY(MakeSocketPair(SOCK_STREAM | SOCK_NONBLOCK));
  Spawn([this, route = std::move(route), end = std::move(far)]() mutable {
    Channel client(std::move(end));
    Carry(client, route);
  });
  link.socket = std::move(near);
  link.is_relayed = true;
  return link;
}

void Connector::Start(Attempt attempt, UniqueFd socket, std::function<void(int, int)> connected) {
  Spawn([this, attempt = std::move(attempt), socket = std::move(socket),
         connected = std::move(connected)]() mutable {
    Channel client(std::move(socket));
    Expected<Route> route = Route::Admit(network_, std::move(attempt));
    // Otherwise the client's first bytes decide whether and where to connect.
    if (route && !route->judges_requests() && !route->HasProxy(Scheme::kHttp) &&
        !route->HasProxy(Scheme::kHttps)) {
      const Expected<void> dialed = route->Connect(Scheme::kOther, {.client = client.socket()});
      if (!dialed) route = std::unexpected(dialed.error());
    }
    if (!route && !route.error().message.empty()) Report(route.error());
    connected(route ? 0 : ErrnoOf(route.error(), network_.gate), client.socket());
    if (route) Carry(client, *route);
  });
}

void Connector::ServeNames(Attempt asker, UniqueFd socket) {
  Spawn([this, asker = std::move(asker), socket = std::move(socket)]() mutable {
    const auto find = [&](const Host& host) -> std::optional<IpAddress> {
      asker.to = {host};
      const Expected<void> admitted =
          host.IsLoopback() ? Expected<void>() : network_.gate.AdmitName(asker);
      if (admitted) return network_.local.stand_ins().AddressOf(host);
      Report(admitted.error());
      return std::nullopt;
    };
    Channel client(std::move(socket));
    for (std::string answer; !(answer = AnswerDnsQuery(ReadQuery(client), find)).empty();) {
      const std::string size{static_cast<char>(answer.size() >> 8),
                             static_cast<char>(answer.size())};
      if (!client.Write(size + answer)) return;
    }
  });
}

}  // namespace shunt::net
