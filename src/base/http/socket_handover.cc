#include "base/http/socket_handover.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cstring>

namespace shunt::http {

namespace {

// Binds it to a name that the kernel completes, and puts that into `address`.
UniqueFd MakeStandIn(const auto& name, socklen_t size, curl_sockaddr& address) {
  std::memcpy(&address.addr, &name, size);
  address.family = address.addr.sa_family;
  address.addrlen = sizeof address.addr;
  UniqueFd made(socket(address.family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  const bool works = made && bind(made.get(), &address.addr, size) == 0 &&
                     getsockname(made.get(), &address.addr, &address.addrlen) == 0 &&
                     connect(made.get(), &address.addr, address.addrlen) == 0;
  return works ? std::move(made) : UniqueFd();
}

}  // namespace

Expected<int> SocketHandover::Begin(UniqueFd connected, curl_sockaddr& address) {
  UniqueFd stand_in =
      MakeStandIn(sockaddr_in{AF_INET, 0, {htonl(INADDR_LOOPBACK)}}, sizeof(sockaddr_in), address);
  has_address_ = static_cast<bool>(stand_in);
  // The host's loopback may be down.
  if (!stand_in) stand_in = MakeStandIn(sa_family_t{AF_UNIX}, sizeof(sa_family_t), address);
  if (!stand_in) return Fail(errno);
  connected_ = std::move(connected);
  return number_ = stand_in.release();
}

Expected<void> SocketHandover::Complete() {
  const UniqueFd connected = std::move(connected_);
  if (connected && dup3(connected.get(), number_, O_CLOEXEC) < 0) return Fail(errno);
  return {};
}

}  // namespace shunt::http
