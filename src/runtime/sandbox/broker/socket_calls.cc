// Calls on sockets. The kernel never sees an address: the broker joins the two ends itself.
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>

#include "runtime/sandbox/broker/handlers.h"
#include "vfs/disk/disk_file.h"

namespace shunt::runtime::sandbox {
namespace {

constexpr int kTypeFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;
// Each waiting connection holds one of shunt's descriptors.
constexpr std::size_t kLongestBacklog = 128;

// The kernel handles these well on any socket, and they affect nothing else.
constexpr std::array kPlainOptions{SO_REUSEADDR, SO_KEEPALIVE, SO_LINGER,    SO_SNDBUF,
                                   SO_RCVBUF,    SO_RCVLOWAT,  SO_RCVTIMEO,  SO_SNDTIMEO,
                                   SO_ERROR,     SO_TYPE,      SO_OOBINLINE, SO_PASSCRED};

template <typename Name>
std::string BytesOf(const Name& name) {
  return {reinterpret_cast<const char*>(&name), sizeof name};
}

template <typename Name>
Name NameFrom(std::string_view bytes) {
  Name name{};
  std::memcpy(&name, bytes.data(), std::min(bytes.size(), sizeof name));
  return name;
}

enum class Host : bool { kAny, kLoopback };

std::string MakeName(int family, Host host, std::uint16_t port) {
  const bool is_any = host == Host::kAny;
  if (family == AF_INET)
    return BytesOf(
        sockaddr_in{AF_INET, htons(port), {htonl(is_any ? INADDR_ANY : INADDR_LOOPBACK)}});
  if (family == AF_INET6)
    return BytesOf(sockaddr_in6{AF_INET6, htons(port), 0, is_any ? in6addr_any : in6addr_loopback});
  return BytesOf(sa_family_t{AF_UNIX});
}

// The port is at the same place in both families.
std::uint16_t PortOf(std::string_view name) { return ntohs(NameFrom<sockaddr_in>(name).sin_port); }

bool IsLocal(int family, std::string_view name) {
  std::uint32_t address = NameFrom<sockaddr_in>(name).sin_addr.s_addr;
  if (family == AF_INET6) {
    const in6_addr full = NameFrom<sockaddr_in6>(name).sin6_addr;
    if (!IN6_IS_ADDR_V4MAPPED(&full))
      return IN6_IS_ADDR_LOOPBACK(&full) || IN6_IS_ADDR_UNSPECIFIED(&full);
    address = full.s6_addr32[3];
  }
  return address == INADDR_ANY || ntohl(address) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

Expected<std::string> ReadName(SystemCall& call, const Socket& socket, Address address, int size) {
  const std::size_t least = MakeName(socket.family, Host::kAny, 0).size();
  const std::size_t most =
      socket.family == AF_UNIX ? sizeof(sockaddr_un) : sizeof(sockaddr_storage);
  if (std::cmp_less(size, least) || std::cmp_greater(size, most)) return Fail(EINVAL);
  std::string name = SHUNT_TRY(call.memory.Read(address, socket.family == AF_UNIX ? size : least));
  if (NameFrom<sa_family_t>(name) != socket.family) return Fail(EAFNOSUPPORT);
  return name;
}

// Empty for an abstract name.
std::string PathIn(const std::string& name) { return name.c_str() + sizeof(sa_family_t); }

Expected<void> WriteName(SystemCall& call, std::string_view name, Address address, Address size) {
  const auto room = SHUNT_TRY(call.memory.Load<socklen_t>(size));
  SHUNT_TRY(call.memory.Write(address, name.substr(0, room)));
  return call.memory.Store(size, static_cast<socklen_t>(name.size()));
}

// Null for one of a pair, or what is no socket.
Expected<Socket*> FindAny(SystemCall& call, int fd) {
  const struct stat status = SHUNT_TRY(StatDescriptor(call.thread, fd));
  if (!S_ISSOCK(status.st_mode)) return Fail(ENOTSOCK);
  return call.world.loopback.Find(HostId::Of(status));
}

Expected<Socket*> Find(SystemCall& call, int fd) {
  Socket* const socket = SHUNT_TRY(FindAny(call, fd));
  if (socket == nullptr) return Fail(EINVAL);
  return socket;
}

Expected<std::array<UniqueFd, 2>> MakePair(int type) {
  std::array<int, 2> ends{};
  SHUNT_TRY(Checked(socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data())));
  return std::array{UniqueFd(ends[0]), UniqueFd(ends[1])};
}

Expected<void> BindPort(SystemCall& call, Socket& socket, std::string name) {
  Loopback& loopback = call.world.loopback;
  if (!IsLocal(socket.family, name)) return Fail(EADDRNOTAVAIL);
  const std::uint16_t port = PortOf(name) != 0 ? PortOf(name) : loopback.NextFreePort();
  // A server often binds one socket of each family.
  std::string place = Loopback::PlaceOfPort(port);
  if (const Socket* other = loopback.FindBound(place); other != nullptr) {
    if (other->family == socket.family || loopback.FindBound(place += '+') != nullptr)
      return Fail(EADDRINUSE);
  }
  socket.place = std::move(place);
  socket.local_name =
      name.replace(offsetof(sockaddr_in, sin_port), sizeof port, BytesOf(htons(port)));
  return {};
}

std::string PlaceOfFile(const SpecialFile& file) { return "file " + std::to_string(file.number); }

Expected<void> BindUnix(SystemCall& call, Socket& socket, std::string name) {
  const std::string path = PathIn(name);
  if (path.empty()) {
    if (name.size() == sizeof(sa_family_t))
      name += '\0' + std::to_string(call.world.loopback.NextFreePort());
    if (call.world.loopback.FindBound(name) != nullptr) return Fail(EADDRINUSE);
    socket.place = socket.local_name = std::move(name);
    return {};
  }
  const PathAt at{call.guest.cwd, path};
  OpenMode creation = kOpenNew;
  creation.permissions = ACCESSPERMS;
  const Expected<void> made = call.FilesFor(at).WriteFile(path, "", creation);
  if (!made) return made.error().code == EEXIST ? Fail(EADDRINUSE) : made;
  socket.place =
      PlaceOfFile(call.world.special_files.Add(call.reached().back(), FileType::kSocket));
  socket.local_name = BytesOf(sa_family_t{AF_UNIX}) + path + '\0';
  return {};
}

Expected<Socket*> FindListener(SystemCall& call, int family, const std::string& name) {
  Loopback& loopback = call.world.loopback;
  if (family != AF_UNIX) {
    if (!IsLocal(family, name)) return Fail(ENETUNREACH);
    const std::string place = Loopback::PlaceOfPort(PortOf(name));
    Socket* const first = loopback.FindBound(place);
    if (first != nullptr && first->family == family) return first;
    Socket* const second = loopback.FindBound(place + '+');
    return second != nullptr ? second : first;
  }
  const PathAt at{call.guest.cwd, PathIn(name)};
  if (at.path.empty()) return loopback.FindBound(name);
  SHUNT_TRY(call.FilesFor(at).Stat(at.path));
  const SpecialFile* file = call.world.special_files.Find(call.reached().back());
  return file != nullptr ? loopback.FindBound(PlaceOfFile(*file)) : nullptr;
}

bool Blocks(const Socket& socket) { return (fcntl(socket.near.get(), F_GETFL) & O_NONBLOCK) == 0; }

}  // namespace

Expected<Answer> MakeSocket(SystemCall& call, int family, int type, int protocol) {
  if (family != AF_UNIX && family != AF_INET && family != AF_INET6) return Fail(EAFNOSUPPORT);
  const int kind = type & ~kTypeFlags;
  const bool is_known = kind == SOCK_STREAM || (kind == SOCK_SEQPACKET && family == AF_UNIX);
  if (!is_known || (protocol != 0 && protocol != IPPROTO_TCP)) return Fail(EPROTONOSUPPORT);
  auto [near, far] = SHUNT_TRY(MakePair(kind));
  SHUNT_TRY(Checked(fcntl(near.get(), F_SETFL, type & SOCK_NONBLOCK)));
  UniqueFd theirs(fcntl(near.get(), F_DUPFD_CLOEXEC, 0));
  if (!theirs) return Fail(errno);
  call.world.loopback.Add(theirs.get(), {family, kind, std::move(near), std::move(far), "",
                                         MakeName(family, Host::kAny, 0)});
  return Answer::Descriptor(std::move(theirs), type);
}

// A real datagram socket could send to any name on the host. The other kind keeps messages whole
// too, and ignores a name.
Expected<Answer> MakeSocketPair(SystemCall& call, int family, int type, Address numbers) {
  if (family != AF_UNIX) return Fail(EOPNOTSUPP);
  const int kind = (type & ~kTypeFlags) == SOCK_STREAM ? SOCK_STREAM : SOCK_SEQPACKET;
  const auto ends = SHUNT_TRY(MakePair(kind | (type & SOCK_NONBLOCK)));
  const std::array installed{SHUNT_TRY(call.install(ends[0].get(), type & SOCK_CLOEXEC, -1)),
                             SHUNT_TRY(call.install(ends[1].get(), type & SOCK_CLOEXEC, -1))};
  return Done(call.memory.Store(numbers, installed));
}

Expected<Answer> Bind(SystemCall& call, int fd, Address name, int size) {
  Socket& socket = *SHUNT_TRY(Find(call, fd));
  if (!socket.place.empty() || socket.peer_name) return Fail(EINVAL);
  std::string wanted = SHUNT_TRY(ReadName(call, socket, name, size));
  return Done((socket.family == AF_UNIX ? BindUnix : BindPort)(call, socket, std::move(wanted)));
}

Expected<Answer> Listen(SystemCall& call, int fd) {
  Socket& socket = *SHUNT_TRY(Find(call, fd));
  if (socket.peer_name || (socket.place.empty() && socket.family == AF_UNIX)) return Fail(EINVAL);
  if (socket.place.empty()) SHUNT_TRY(BindPort(call, socket, socket.local_name));
  socket.is_listening = true;
  return 0;
}

Expected<Answer> Connect(SystemCall& call, int fd, Address name, int size) {
  Socket& socket = *SHUNT_TRY(Find(call, fd));
  if (socket.peer_name || socket.is_listening) return Fail(EISCONN);
  const std::string wanted = SHUNT_TRY(ReadName(call, socket, name, size));
  const bool is_unix = socket.family == AF_UNIX;
  const std::uint16_t own_port = is_unix                ? 0
                                 : socket.place.empty() ? call.world.loopback.NextFreePort()
                                                        : PortOf(socket.local_name);
  // Looking for the listener may forget a socket that another thread has closed, even this one.
  socket.place.clear();
  Socket* const listener = SHUNT_TRY(FindListener(call, socket.family, wanted));
  if (listener == nullptr || !listener->is_listening) return Fail(ECONNREFUSED);
  if (listener->type != socket.type) return Fail(EPROTOTYPE);
  if (listener->backlog.size() >= kLongestBacklog) {
    if (is_unix && !Blocks(socket)) return Fail(EAGAIN);
    return Answer::Of(Answer::Kind::kLater);
  }

  const auto on_loopback = [&](const Socket& end, std::uint16_t port,
                               const std::string& unix_name) {
    return is_unix ? unix_name : MakeName(end.family, Host::kLoopback, port);
  };
  const std::uint16_t port = PortOf(listener->local_name);
  listener->backlog.push_back({std::move(socket.far),
                               on_loopback(*listener, port, listener->local_name),
                               on_loopback(*listener, own_port, socket.local_name)});
  send(listener->far.get(), "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
  socket.near = {};
  socket.local_name = on_loopback(socket, own_port, socket.local_name);
  socket.peer_name = on_loopback(socket, port, listener->local_name);
  call.world.may_wake = true;
  return 0;
}

Expected<Answer> Accept(SystemCall& call, int fd, Address name, Address size, int flags) {
  Socket& listener = *SHUNT_TRY(Find(call, fd));
  pollfd shut{listener.near.get(), POLLRDHUP};
  if (!listener.is_listening || poll(&shut, 1, 0) != 0) return Fail(EINVAL);
  if (listener.backlog.empty()) {
    if (!Blocks(listener)) return Fail(EAGAIN);
    return Answer::Of(Answer::Kind::kLater);
  }
  Socket::Connection connection = std::move(listener.backlog.front());
  listener.backlog.pop_front();
  char byte = 0;
  recv(listener.near.get(), &byte, 1, MSG_DONTWAIT);
  call.world.may_wake = true;
  if (name != 0) SHUNT_TRY(WriteName(call, connection.peer_name, name, size));
  SHUNT_TRY(Checked(fcntl(connection.end.get(), F_SETFL, flags & SOCK_NONBLOCK)));
  call.world.loopback.Add(connection.end.get(), {.family = listener.family,
                                                 .type = listener.type,
                                                 .local_name = std::move(connection.local_name),
                                                 .peer_name = std::move(connection.peer_name)});
  return Answer::Descriptor(std::move(connection.end), flags);
}

Expected<Answer> GetSocketName(SystemCall& call, int fd, Address name, Address size,
                               SocketEnd end) {
  const Socket* socket = SHUNT_TRY(FindAny(call, fd));
  if (socket == nullptr) return Done(WriteName(call, MakeName(AF_UNIX, Host::kAny, 0), name, size));
  if (end == SocketEnd::kLocal) return Done(WriteName(call, socket->local_name, name, size));
  if (!socket->peer_name) return Fail(ENOTCONN);
  return Done(WriteName(call, *socket->peer_name, name, size));
}

// Those of TCP and IP only tune what is not there.
Expected<Answer> SetSocketOption(SystemCall& call, int fd, int level, int option) {
  if (level == SOL_SOCKET && std::ranges::count(kPlainOptions, option) > 0)
    return Answer::Of(Answer::Kind::kGoOn);
  const Socket* socket = SHUNT_TRY(FindAny(call, fd));
  if (socket == nullptr || socket->family == AF_UNIX) return Fail(EOPNOTSUPP);
  return 0;
}

Expected<Answer> GetSocketOption(SystemCall& call, int fd, int level, int option, Address value,
                                 Address size) {
  if (level == SOL_SOCKET && std::ranges::count(kPlainOptions, option) > 0)
    return Answer::Of(Answer::Kind::kGoOn);
  const Socket* socket = SHUNT_TRY(FindAny(call, fd));
  const int family = socket != nullptr ? socket->family : AF_UNIX;
  const auto answer = [&](int number) {
    return Done(WriteName(call, BytesOf(number), value, size));
  };
  if (level == IPPROTO_TCP && family != AF_UNIX && option == TCP_NODELAY) return answer(1);
  if (level == IPPROTO_IPV6 && family == AF_INET6 && option == IPV6_V6ONLY) return answer(0);
  if (level != SOL_SOCKET) return Fail(family == AF_UNIX ? EOPNOTSUPP : ENOPROTOOPT);
  switch (option) {
    case SO_DOMAIN: return answer(family);
    case SO_PROTOCOL: return answer(family == AF_UNIX ? 0 : IPPROTO_TCP);
    case SO_ACCEPTCONN: return answer(socket != nullptr && socket->is_listening ? 1 : 0);
    case SO_REUSEPORT: return answer(0);
    case SO_PEERCRED:
      return Done(WriteName(call, BytesOf(ucred{0, kUserId, kUserId}), value, size));
    default: return Fail(ENOPROTOOPT);
  }
}

}  // namespace shunt::runtime::sandbox
