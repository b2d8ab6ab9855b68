// Relaying HTTP: each request is admitted and gets its secrets, and each response loses them.
#include <algorithm>
#include <csignal>

#include "base/tasks/task.h"
#include "base/tasks/wait.h"
#include "base/text/unicode.h"
#include "net/http/scrubbed_response.h"
#include "net/relay.h"

namespace shunt::net {
namespace {

constexpr int kSwitchingProtocols = 101;

// Many frameworks take the method from one of these.
constexpr std::array kMethodFields{"X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override"};
constexpr std::array kPathFields{"X-Original-URL", "X-Rewrite-URL"};

std::string_view PathOf(std::string_view target) { return target.substr(0, target.find('?')); }

Expected<void> CopyBody(MessageReader& from, bool is_chunked, Channel& to) {
  while (true) {
    const std::string_view piece = SHUNT_TRY(from.ReadBody());
    SHUNT_TRY(WriteBody(to, is_chunked, piece));
    if (piece.empty()) return {};
  }
}

class RequestRelay {
 public:
  RequestRelay(Channel& client, Route& route, const std::optional<Host>& tls_name,
               const Remark& remark)
      : client_(client), route_(route), tls_name_(tls_name), remark_(remark) {}

  Expected<void> Run() {
    constexpr std::chrono::seconds kTimeToAsk{5};
    if (!IsWebPort(route_.to().port) && !client_.IsReady() && !client_.Fill(After(kTimeToAsk)))
      return NotHttp();
    while (AwaitRequest()) {
      const std::unique_ptr<MessageReader> reader = MessageReader::ForRequest(client_);
      Expected<MessageHead> head = reader->ReadHead();
      if (!head)
        return head.error().code == EPROTO && !server_ ? NotHttp() : std::unexpected(head.error());
      MessageHead& request = *head;
      SHUNT_TRY(Admit(request));
      SHUNT_TRY(Connect());
      Prepare(request);
      SHUNT_TRY(server_->Write(request.Text()));
      if (!SHUNT_TRY(Exchange(request, *reader))) break;
    }
    client_.EndWriting();
    return {};
  }

 private:
  // False once either side has ended. A server that speaks unasked is about to.
  bool AwaitRequest() {
    while (!client_.IsReady()) {
      if (server_ && server_->IsReady()) return false;
      std::array events{pollfd{client_.socket(), POLLIN},
                        pollfd{server_ ? server_->socket() : -1, POLLIN}};
      WaitForFds(events);
    }
    return !client_.buffered().empty();
  }

  std::unexpected<Error> NotHttp() const {
    if (!route_.HasSecret())
      return Fail(EPROTO, "the rules let only well-formed HTTP through here");
    return Fail(
        EPROTO,
        fmt::format("only HTTP gets through here, because the `hosts` of {} cover this port",
                    route_.SecretsOfServer().front()->name));
  }

  std::unexpected<Error> Refuse(std::string_view what) const {
    return std::unexpected(route_.network().gate.Refuse(
        route_.attempt(), fmt::format("{} to {} would take its requests out of the rules' sight",
                                      what, route_.to().Text())));
  }

  Expected<void> AddName(std::string_view authority) {
    return route_.AddName(SHUNT_TRY(Host::Parse(SplitPort(authority).first)));
  }

  Expected<void> Admit(MessageHead& request) {
    if (request.Count("Host") > 1) return Fail(EPROTO, "its request has two Host headers");
    if (request.Count("Host") == 1) SHUNT_TRY(AddName(request.Get("Host")));
    std::string_view path = request.target;
    if (request.method == "CONNECT") {
      SHUNT_TRY(AddName(path));
    } else if (const std::size_t scheme = path.find("://");
               !path.starts_with('/') && scheme != std::string_view::npos) {
      path.remove_prefix(scheme + 3);
      const std::string_view authority = path.substr(0, path.find('/'));
      SHUNT_TRY(AddName(authority));
      path = authority.size() < path.size() ? path.substr(authority.size()) : "/";
    }
    // The host's proxy would go wherever the target says.
    const bool is_proxied = !tls_name_ && route_.HasProxy(Scheme::kHttp);
    if (request.method == "CONNECT" && (route_.IsInspected() || is_proxied))
      return Refuse("a tunnel");
    if (IsSameName(request.Get("Upgrade"), "websocket")) {
      if (route_.IsInspected()) return Refuse("a WebSocket");
    } else {
      request.Remove("Upgrade");  // The server may always decline one.
    }
    const RequestLine line{request.method, PathOf(path), request.has_body};
    SHUNT_TRY(route_.AdmitRequest(line));
    for (const char* name : kMethodFields) {
      if (request.Count(name) > 0)
        SHUNT_TRY(route_.AdmitRequest({ToUpper(request.Get(name)), line.path, line.has_body}));
    }
    for (const char* name : kPathFields) {
      if (request.Count(name) > 0)
        SHUNT_TRY(route_.AdmitRequest({line.method, PathOf(request.Get(name)), line.has_body}));
    }
    if (is_proxied)
      request.target =
          fmt::format("http://{}{}", route_.to().Text(), path.starts_with('/') ? path : "");
    return {};
  }

  Expected<void> Connect() {
    if (server_) return {};
    SHUNT_TRY(route_.Connect(tls_name_ ? Scheme::kHttps : Scheme::kHttp, {}));
    server_.emplace(std::move(route_.dialed()->socket)).ReadOnlyFor(client_);
    if (!tls_name_) return {};
    // A secret goes only to a server that proves to be the host which was admitted.
    const Host& name = route_.to().host.address ? *tls_name_ : route_.to().host;
    Expected<void> started =
        server_->StartTls(SHUNT_TRY(route_.network().uplink.settings->trust().NewSession(name)));
    if (!started && started.error().code == kUntrusted)
      started.error().message +=
          " (shunt reads the requests to this server, and trusts only its own machine's "
          "authorities)";
    return started;
  }

  void Prepare(MessageHead& request) {
    scrubber_ = {};
    for (const HostedSecret* secret : route_.SecretsOfServer()) secret->Teach(scrubber_);
    if (!scrubber_.empty()) AskForPlainAnswer(request);
    const Dialed& dialed = *route_.dialed();
    const bool is_private =
        tls_name_ || (dialed.peer.IsLoopback() && (!dialed.proxy || route_.to().host.IsLoopback()));
    const Host named = Host::Parse(SplitPort(request.Get("Host")).first).value_or(route_.to().host);
    for (const HostedSecret* secret : route_.SecretsToSend(named)) {
      for (auto& [name, value] : request.fields) {
        if (IsSameName(name, "Host")) continue;
        std::string revealed = Reveal(*secret, value, scrubber_);
        if (is_private) {
          value = std::move(revealed);
        } else if (revealed != value) {
          remark_(fmt::format("{} got the placeholder of {}: a secret needs HTTPS",
                              route_.to().Text(), secret->name));
        }
      }
    }
    if (!dialed.proxy || dialed.proxy->authorization.empty()) return;
    request.Remove("Max-Forwards");  // With it, a TRACE would come back from the proxy.
    request.Set("Proxy-Authorization", dialed.proxy->authorization);
  }

  // Whether another request may follow. The server may answer before it has the whole body.
  Expected<bool> Exchange(const MessageHead& request, MessageReader& body) {
    if (!request.has_body) return Respond(request);
    if (request.length && *request.length <= client_.buffered().size()) {
      SHUNT_TRY(CopyBody(body, /*is_chunked=*/false, *server_));
      return Respond(request);
    }
    std::atomic<bool> is_sent{false};
    TaskGroup uploading;
    Task& upload = uploading.Add([&] {
      try {
        is_sent = CopyBody(body, request.is_chunked, *server_).has_value();
        if (!is_sent) server_->EndWriting();
      } catch (const Killed&) {
        // The response is complete.
      }
    });
    const Expected<bool> goes_on = Respond(request);
    // A client that has left may have sent all of it, and wanted no answer.
    if (pollfd left{client_.socket(), 0}; poll(&left, 1, 0) == 0) upload.Signal(SIGKILL);
    uploading.Join();
    return SHUNT_TRY(goes_on) && is_sent;
  }

  Expected<bool> Respond(const MessageHead& request) {
    while (true) {
      const std::unique_ptr<MessageReader> body = MessageReader::ForResponse(*server_, request);
      MessageHead response = SHUNT_TRY(body->ReadHead());
      const bool switches = response.status == kSwitchingProtocols ||
                            (request.method == "CONNECT" && response.status / 100 == 2);
      if (switches && (route_.IsInspected() || request.has_body)) return Refuse("another protocol");
      if (!scrubber_.empty()) {
        SHUNT_TRY(SendScrubbed(response, *body, scrubber_, request.minor_version > 0, client_));
      } else {
        SHUNT_TRY(client_.Write(response.Text()));
        if (response.has_body) SHUNT_TRY(CopyBody(*body, response.is_chunked, client_));
      }
      if (switches) Tunnel(client_, *server_);
      if (switches || request.method == "CONNECT") return false;
      if (response.status >= 200) return request.keeps_alive && response.keeps_alive;
    }
  }

  Channel& client_;
  Route& route_;
  const std::optional<Host>& tls_name_;
  const Remark& remark_;
  std::optional<Channel> server_;
  Scrubber scrubber_;
};

}  // namespace

Expected<void> RelayRequests(Channel& client, Route& route, const std::optional<Host>& tls_name,
                             const Remark& remark) {
  return RequestRelay(client, route, tls_name, remark).Run();
}

}  // namespace shunt::net
