// Binding, connecting and accepting. The kernel never sees an address: the broker joins two ends
// itself, or has a task carry one to another host.
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "base/text/path.h"
#include "runtime/sandbox/broker/handlers.h"
#include "runtime/sandbox/broker/socket_names.h"
#include "runtime/sandbox/layout.h"
#include "vfs/disk/disk_file.h"

namespace shunt::runtime::sandbox {
namespace {

bool Blocks(const Socket& socket) { return (fcntl(socket.near.get(), F_GETFL) & O_NONBLOCK) == 0; }

std::string PlaceOfFile(std::uint64_t number) { return "file " + std::to_string(number); }

Expected<void> BindPort(SystemCall& call, Socket& socket, std::string name) {
  if (!net::IpAddress::OfSocketName(name).IsLoopback()) return Fail(EADDRNOTAVAIL);
  const Sockets& sockets = call.world.sockets;
  const bool has_both_families =
      !socket.is_v6_only && net::IpAddress::OfSocketName(name) == net::IpAddress();
  auto place = std::make_unique<Socket::Place>();
  place->port = SHUNT_TRY(sockets.local().loopback().Bind(
      PortOf(name), {socket.family, has_both_families, place->backlog,
                     [&sockets, id = socket.id] { return sockets.IsHeld(id); }}));
  place->loopback = &sockets.local().loopback();
  socket.local_name = name.replace(offsetof(sockaddr_in, sin_port), sizeof place->port,
                                   BytesOf(htons(place->port)));
  socket.place = std::move(place);
  return {};
}

Expected<void> BindUnix(SystemCall& call, Socket& socket, std::string name) {
  const std::string path = PathIn(name);
  auto place = std::make_unique<Socket::Place>();
  if (path.empty()) {
    if (name.size() == sizeof(sa_family_t)) name += '\0' + std::to_string(socket.id.inode);
    if (call.world.sockets.FindBound(name) != nullptr) return Fail(EADDRINUSE);
    place->name = socket.local_name = std::move(name);
  } else {
    const PathAt at{call.guest.cwd, path};
    OpenMode creation = kOpenNew;
    creation.permissions = ACCESSPERMS;
    const Expected<void> made = call.FilesFor(at).WriteFile(path, "", creation);
    if (!made) return made.error().code == EEXIST ? Fail(EADDRINUSE) : made;
    place->name = PlaceOfFile(call.world.socket_files.Add(call.reached().back()));
    socket.local_name = BytesOf(sa_family_t{AF_UNIX}) + path + '\0';
  }
  socket.place = std::move(place);
  return {};
}

Expected<Socket*> FindUnixListener(SystemCall& call, const std::string& name) {
  Sockets& sockets = call.world.sockets;
  const PathAt at{call.guest.cwd, PathIn(name)};
  if (at.path.empty()) return sockets.FindBound(name);
  SHUNT_TRY(call.FilesFor(at).Stat(at.path));
  const std::optional<std::uint64_t> file = call.world.socket_files.Find(call.reached().back());
  return file ? sockets.FindBound(PlaceOfFile(*file)) : nullptr;
}

void NoteConnected(Socket& socket, std::string peer_name) {
  socket.near = {};
  socket.descriptors.Set(0);
  socket.peer_name = std::move(peer_name);
}

// `offer` takes the far end if it succeeds.
Expected<Answer> JoinEnds(Socket& socket, const std::string& peer_name, const auto& offer) {
  const bool is_unix = socket.family == AF_UNIX;
  net::Backlog::Connection connection{
      {}, is_unix ? std::uint16_t{0} : PortOf(socket.local_name), socket.local_name};
  connection.end = std::move(socket.far);
  const Expected<void> offered = offer(connection);
  if (offered) {
    NoteConnected(socket, peer_name);
    return 0;
  }
  socket.far = std::move(connection.end);
  if (offered.error().code != EAGAIN || (is_unix && !Blocks(socket)))
    return std::unexpected(offered.error());
  return Answer::Of(Answer::Kind::kLater);
}

Expected<Answer> ConnectUnix(SystemCall& call, Socket& socket, const std::string& name) {
  Socket* const listener = SHUNT_TRY(FindUnixListener(call, name));
  if (listener == nullptr) return Fail(ECONNREFUSED);
  if (listener->type != socket.type) return Fail(EPROTOTYPE);
  return JoinEnds(socket, listener->local_name,
                  [&](auto& connection) { return listener->place->backlog->Offer(connection); });
}

Expected<Answer> ReportDialing(Socket::Dialing& dialing) {
  const int error = dialing.error;
  if (error == EINPROGRESS)
    return dialing.blocks ? Expected<Answer>(Answer::Of(Answer::Kind::kLater)) : Fail(EALREADY);
  if (error != 0) return Fail(error);
  if (std::exchange(dialing.is_reported, true)) return Fail(EISCONN);
  return 0;
}

// A program learns that it is connected when the socket becomes writable. Ours always is, unless a
// quarter of its buffer is in use. Returns how many bytes that took.
std::size_t MakeUnwritable(int socket) {
  int buffer = 0;
  socklen_t size = sizeof buffer;
  getsockopt(socket, SOL_SOCKET, SO_SNDBUF, &buffer, &size);
  const std::string filler(buffer / 4 + 1, '\0');
  return std::max<ssize_t>(send(socket, filler.data(), filler.size(), MSG_DONTWAIT | MSG_NOSIGNAL),
                           0);
}

Expected<Answer> Dial(Sockets& sockets, Socket& socket, const std::string& name,
                      net::Attempt attempt) {
  const auto dialing = socket.dialing = std::make_shared<Socket::Dialing>();
  dialing->blocks = Blocks(socket);
  const std::size_t filler = dialing->blocks ? 0 : MakeUnwritable(socket.near.get());
  NoteConnected(socket, name);
  sockets.connector().Start(std::move(attempt), std::move(socket.far),
                            [dialing, filler, bell = sockets.MakeBell()](int error, int far) {
                              dialing->error = error;
                              if (std::string dropped(filler, '\0'); error == 0 && filler > 0)
                                recv(far, dropped.data(), dropped.size(),
                                     MSG_WAITALL | MSG_DONTWAIT);
                              eventfd_write(bell, 1);
                            });
  if (!dialing->blocks) return Fail(EINPROGRESS);
  return Answer::Of(Answer::Kind::kLater);
}

Expected<Answer> ConnectToPort(SystemCall& call, Socket& socket, const std::string& name) {
  constexpr std::uint16_t kDnsPort = 53;
  Sockets& sockets = call.world.sockets;
  net::Loopback& loopback = sockets.local().loopback();
  const Image& image = *call.guest.image;
  const std::vector<std::string>& words =
      image.judged_words.empty() ? image.words : image.judged_words;
  net::Attempt attempt{
      words.empty() ? "" : std::string(BaseName(words.front())),
      call.guest.cwd,
      {sockets.local().stand_ins().HostAt(net::IpAddress::OfSocketName(name)), PortOf(name)}};
  socket.local_name =
      MakeName(socket.family, Reach::kLoopback,
               socket.place != nullptr ? socket.place->port : loopback.NextFreePort());
  if (attempt.to.port == kDnsPort && attempt.to.host.name == kNameServer) {
    NoteConnected(socket, name);
    sockets.connector().ServeNames(std::move(attempt), std::move(socket.far));
    return 0;
  }
  if (sockets.connector().network().gate.LeavesSession(attempt.to))
    return Dial(sockets, socket, name, std::move(attempt));
  const std::uint16_t port = attempt.to.port;
  return JoinEnds(socket, MakeName(socket.family, Reach::kLoopback, port), [&](auto& connection) {
    return loopback.Connect(socket.family, port, connection);
  });
}

}  // namespace

Expected<Answer> Bind(SystemCall& call, int fd, Address name, int size) {
  Socket& socket = *SHUNT_TRY(FindSocket(call, fd));
  if (socket.place != nullptr || socket.peer_name) return Fail(EINVAL);
  std::string wanted = SHUNT_TRY(ReadName(call, socket, name, size));
  return Done((socket.family == AF_UNIX ? BindUnix : BindPort)(call, socket, std::move(wanted)));
}

Expected<Answer> Listen(SystemCall& call, int fd) {
  Socket& socket = *SHUNT_TRY(FindSocket(call, fd));
  if (socket.peer_name || (socket.place == nullptr && socket.family == AF_UNIX))
    return Fail(EINVAL);
  if (socket.place == nullptr)
    SHUNT_TRY(BindPort(call, socket, MakeName(socket.family, Reach::kAny, 0)));
  socket.is_listening = true;
  socket.place->backlog->Listen([far = socket.far.get(), bell = call.world.sockets.MakeBell()] {
    send(far, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
    eventfd_write(bell, 1);
  });
  return 0;
}

Expected<Answer> Connect(SystemCall& call, int fd, Address name, int size) {
  Socket& socket = *SHUNT_TRY(FindSocket(call, fd));
  if (socket.dialing != nullptr) return ReportDialing(*socket.dialing);
  if (socket.peer_name || socket.is_listening) return Fail(EISCONN);
  const std::string wanted = SHUNT_TRY(ReadName(call, socket, name, size));
  return (socket.family == AF_UNIX ? ConnectUnix : ConnectToPort)(call, socket, wanted);
}

Expected<Answer> Accept(SystemCall& call, int fd, Address name, Address size, int flags) {
  Socket& listener = *SHUNT_TRY(FindSocket(call, fd));
  pollfd shut{listener.near.get(), POLLRDHUP};
  if (!listener.is_listening || poll(&shut, 1, 0) != 0) return Fail(EINVAL);
  std::optional<net::Backlog::Connection> connection = listener.place->backlog->Take();
  if (!connection) {
    if (!Blocks(listener)) return Fail(EAGAIN);
    return Answer::Of(Answer::Kind::kLater);
  }
  char byte = 0;
  recv(listener.near.get(), &byte, 1, MSG_DONTWAIT);
  call.world.may_wake = true;
  Socket accepted{.family = listener.family,
                  .type = listener.type,
                  .local_name = listener.local_name,
                  .peer_name = connection->peer_name};
  if (listener.family != AF_UNIX) {
    accepted.local_name = MakeName(listener.family, Reach::kLoopback, listener.place->port);
    accepted.peer_name = MakeName(listener.family, Reach::kLoopback, connection->peer_port);
  }
  if (name != 0) SHUNT_TRY(WriteName(call, *accepted.peer_name, name, size));
  SHUNT_TRY(Checked(fcntl(connection->end.get(), F_SETFL, flags & SOCK_NONBLOCK)));
  call.world.sockets.Add(connection->end.get(), std::move(accepted));
  return Answer::Descriptor(std::move(connection->end), flags);
}

}  // namespace shunt::runtime::sandbox
