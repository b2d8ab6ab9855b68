#include "runtime/sandbox/broker/socket_names.h"

#include <netinet/in.h>
#include <sys/un.h>

namespace shunt::runtime::sandbox {

std::string MakeName(int family, Reach reach, std::uint16_t port) {
  const bool is_any = reach == Reach::kAny;
  if (family == AF_INET)
    return BytesOf(
        sockaddr_in{AF_INET, htons(port), {htonl(is_any ? INADDR_ANY : INADDR_LOOPBACK)}});
  if (family == AF_INET6)
    return BytesOf(sockaddr_in6{AF_INET6, htons(port), 0, is_any ? in6addr_any : in6addr_loopback});
  return BytesOf(sa_family_t{AF_UNIX});
}

// The port is at the same place in both families.
std::uint16_t PortOf(std::string_view name) { return ntohs(NameFrom<sockaddr_in>(name).sin_port); }

Expected<std::string> ReadName(SystemCall& call, const Socket& socket, Address address, int size) {
  const std::size_t least = MakeName(socket.family, Reach::kAny, 0).size();
  const std::size_t most =
      socket.family == AF_UNIX ? sizeof(sockaddr_un) : sizeof(sockaddr_storage);
  if (std::cmp_less(size, least) || std::cmp_greater(size, most)) return Fail(EINVAL);
  std::string name = SHUNT_TRY(call.memory.Read(address, socket.family == AF_UNIX ? size : least));
  if (NameFrom<sa_family_t>(name) != socket.family) return Fail(EAFNOSUPPORT);
  return name;
}

std::string PathIn(const std::string& name) { return name.c_str() + sizeof(sa_family_t); }

Expected<void> WriteName(SystemCall& call, std::string_view name, Address address, Address size) {
  const auto room = SHUNT_TRY(call.memory.Load<socklen_t>(size));
  SHUNT_TRY(call.memory.Write(address, name.substr(0, room)));
  return call.memory.Store(size, static_cast<socklen_t>(name.size()));
}

Expected<Socket*> FindAnySocket(SystemCall& call, int fd) {
  const struct stat status = SHUNT_TRY(StatDescriptor(call.thread, fd));
  if (!S_ISSOCK(status.st_mode)) return Fail(ENOTSOCK);
  return call.world.sockets.Find(HostId::Of(status));
}

Expected<Socket*> FindSocket(SystemCall& call, int fd) {
  Socket* const socket = SHUNT_TRY(FindAnySocket(call, fd));
  if (socket == nullptr) return Fail(EINVAL);
  return socket;
}

}  // namespace shunt::runtime::sandbox
