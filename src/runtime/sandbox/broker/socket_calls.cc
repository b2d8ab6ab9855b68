// Making sockets, and their names and options. connection_calls.cc joins them.
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "runtime/sandbox/broker/handlers.h"
#include "runtime/sandbox/broker/socket_names.h"
#include "vfs/disk/disk_file.h"

namespace shunt::runtime::sandbox {
namespace {

constexpr int kTypeFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

// The kernel handles these well on any socket, and they affect nothing else.
constexpr std::array kPlainOptions{SO_REUSEADDR, SO_KEEPALIVE, SO_LINGER,    SO_SNDBUF,
                                   SO_RCVBUF,    SO_RCVLOWAT,  SO_RCVTIMEO,  SO_SNDTIMEO,
                                   SO_ERROR,     SO_TYPE,      SO_OOBINLINE, SO_PASSCRED};

}  // namespace

Expected<Answer> MakeSocket(SystemCall& call, int family, int type, int protocol) {
  if (family != AF_UNIX && family != AF_INET && family != AF_INET6) return Fail(EAFNOSUPPORT);
  const int kind = type & ~kTypeFlags;
  const bool is_known = kind == SOCK_STREAM || (kind == SOCK_SEQPACKET && family == AF_UNIX);
  if (!is_known || (protocol != 0 && protocol != IPPROTO_TCP)) return Fail(EPROTONOSUPPORT);
  auto [near, far] = SHUNT_TRY(net::MakeSocketPair(kind));
  SHUNT_TRY(Checked(fcntl(near.get(), F_SETFL, type & SOCK_NONBLOCK)));
  UniqueFd theirs(fcntl(near.get(), F_DUPFD_CLOEXEC, 0));
  if (!theirs) return Fail(errno);
  call.world.sockets.Add(theirs.get(), {family, kind, std::move(near), std::move(far),
                                        MakeName(family, Reach::kAny, 0)});
  return Answer::Descriptor(std::move(theirs), type);
}

// A real datagram socket could send to any name on the host. The other kind keeps messages whole
// too, and ignores a name.
Expected<Answer> MakeSocketPair(SystemCall& call, int family, int type, Address numbers) {
  if (family != AF_UNIX) return Fail(EOPNOTSUPP);
  const int kind = (type & ~kTypeFlags) == SOCK_STREAM ? SOCK_STREAM : SOCK_SEQPACKET;
  const auto ends = SHUNT_TRY(net::MakeSocketPair(kind | (type & SOCK_NONBLOCK)));
  const std::array installed{SHUNT_TRY(call.install(ends[0].get(), type & SOCK_CLOEXEC, -1)),
                             SHUNT_TRY(call.install(ends[1].get(), type & SOCK_CLOEXEC, -1))};
  return Done(call.memory.Store(numbers, installed));
}

Expected<Answer> GetSocketName(SystemCall& call, int fd, Address name, Address size,
                               SocketEnd end) {
  const Socket* socket = SHUNT_TRY(FindAnySocket(call, fd));
  if (socket == nullptr)
    return Done(WriteName(call, MakeName(AF_UNIX, Reach::kAny, 0), name, size));
  if (end == SocketEnd::kLocal) return Done(WriteName(call, socket->local_name, name, size));
  if (!socket->is_connected()) return Fail(ENOTCONN);
  return Done(WriteName(call, *socket->peer_name, name, size));
}

// Those of TCP and IP only tune what is not there.
Expected<Answer> SetSocketOption(SystemCall& call, int fd, int level, int option, Address value) {
  if (level == SOL_SOCKET && std::ranges::count(kPlainOptions, option) > 0)
    return Answer::Of(Answer::Kind::kGoOn);
  Socket* const socket = SHUNT_TRY(FindAnySocket(call, fd));
  if (socket == nullptr || socket->family == AF_UNIX) return Fail(EOPNOTSUPP);
  if (level == IPPROTO_IPV6 && option == IPV6_V6ONLY)
    socket->is_v6_only = SHUNT_TRY(call.memory.Load<int>(value)) != 0;
  return 0;
}

Expected<Answer> GetSocketOption(SystemCall& call, int fd, int level, int option, Address value,
                                 Address size) {
  const Socket* socket = SHUNT_TRY(FindAnySocket(call, fd));
  const int family = socket != nullptr ? socket->family : AF_UNIX;
  const auto answer = [&](int number) {
    return Done(WriteName(call, BytesOf(number), value, size));
  };
  if (level == SOL_SOCKET && option == SO_ERROR && socket != nullptr &&
      socket->dialing != nullptr) {
    if (const int error = socket->dialing->error; error != 0)
      return answer(error == EINPROGRESS ? 0 : error);
  }
  if (level == SOL_SOCKET && std::ranges::count(kPlainOptions, option) > 0)
    return Answer::Of(Answer::Kind::kGoOn);
  if (level == IPPROTO_TCP && family != AF_UNIX && option == TCP_NODELAY) return answer(1);
  if (level == IPPROTO_IPV6 && family == AF_INET6 && option == IPV6_V6ONLY)
    return answer(socket->is_v6_only ? 1 : 0);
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
