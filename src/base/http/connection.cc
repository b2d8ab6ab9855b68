#include "base/http/connection.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/shared_library.h"
#include "base/tasks/wait.h"
#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::http {
namespace {

constexpr long kConnectSeconds = 10;
constexpr std::chrono::seconds kLongestSilence{60};
constexpr long kBufferSize = 256 << 10;
constexpr std::size_t kMostHeaders = 500;

const SharedLibrary& Library() {
  static const SharedLibrary kLibrary("libcurl.so.4");
  return kLibrary;
}

#define SHUNT_CURL(function) SHUNT_IMPORT(Library(), function)

template <typename Value>
void SetOption(CURL* easy, CURLoption option, Value value) {
  SHUNT_CURL(curl_easy_setopt)(easy, option, value);
}

template <typename Value>
void SetMultiOption(CURLM* multi, CURLMoption option, Value value) {
  SHUNT_CURL(curl_multi_setopt)(multi, option, value);
}

bool IsLasting(CURLcode code) {
  return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
         code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL;
}

}  // namespace

std::string HttpResponse::Header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Connection::Connection()
    : multi_(SHUNT_CURL(curl_multi_init)()), easy_(SHUNT_CURL(curl_easy_init)()) {}

Expected<std::unique_ptr<Connection>> Connection::Make(const ConnectionOptions& options) {
  constexpr unsigned kFirstToSignAll = 0x075700;
  SHUNT_TRY(Library().Check());
  if (!options.aws_scope.empty() &&
      SHUNT_CURL(curl_version_info)(CURLVERSION_NOW)->version_num < kFirstToSignAll)
    return Fail(ENOTSUP, "Signing a request needs libcurl 7.87 or later");
  static const CURLcode kStarted = SHUNT_CURL(curl_global_init)(CURL_GLOBAL_DEFAULT);
  std::unique_ptr<Connection> made(kStarted == CURLE_OK ? new Connection : nullptr);
  if (!made || made->multi_ == nullptr || made->easy_ == nullptr)
    return Fail(EIO, "Cannot start libcurl");

  SetMultiOption(made->multi_, CURLMOPT_SOCKETDATA, made.get());
  SetMultiOption(
      made->multi_, CURLMOPT_SOCKETFUNCTION,
      +[](CURL*, curl_socket_t socket, int wanted, void* self, void*) {
        static_cast<Connection*>(self)->OnSocket(socket, wanted);
        return 0;
      });
  SetMultiOption(made->multi_, CURLMOPT_TIMERDATA, &made->timer_);
  SetMultiOption(
      made->multi_, CURLMOPT_TIMERFUNCTION, +[](CURLM*, long wait, void* timer) {
        *static_cast<Deadline*>(timer) = wait < 0 ? kNever : After(std::chrono::milliseconds(wait));
        return 0;
      });
  CURL* const easy = made->easy_;
  SetOption(easy, CURLOPT_HEADERDATA, made.get());
  SetOption(
      easy, CURLOPT_HEADERFUNCTION, +[](char* bytes, size_t, size_t size, void* self) {
        static_cast<Connection*>(self)->OnHeader({bytes, size});
        return size;
      });
  SetOption(easy, CURLOPT_WRITEDATA, &made->response_.body);
  SetOption(
      easy, CURLOPT_WRITEFUNCTION, +[](char* bytes, size_t, size_t size, void* body) {
        static_cast<std::string*>(body)->append(bytes, size);
        return size;
      });
  SetOption(easy, CURLOPT_NOSIGNAL, 1L);
  SetOption(easy, CURLOPT_PATH_AS_IS, 1L);
  SetOption(easy, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  SetOption(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  SetOption(easy, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  SetOption(easy, CURLOPT_EXPECT_100_TIMEOUT_MS, 1L);
  SetOption(easy, CURLOPT_BUFFERSIZE, kBufferSize);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  // Or abandoning a request would wait for its name lookup.
  SetOption(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
  made->Configure(options);
  return made;
}

void Connection::Configure(const ConnectionOptions& options) {
  const auto set = [this](CURLoption option, const std::string& value) {
    if (!value.empty()) SetOption(easy_, option, value.c_str());
  };
  set(CURLOPT_CAINFO, options.ca_bundle);
  set(CURLOPT_UNIX_SOCKET_PATH, options.unix_socket);
  set(CURLOPT_AWS_SIGV4, options.aws_scope.empty() ? "" : "aws:amz:" + options.aws_scope);
  set(CURLOPT_USERNAME, options.aws_access_key);
  set(CURLOPT_PASSWORD, options.aws_secret_key);
  if (options.ignores_proxies) SetOption(easy_, CURLOPT_PROXY, "");
  copies_sockets_ = options.is_taken_over;
  SetOption(easy_, CURLOPT_OPENSOCKETDATA, this);
  SetOption(
      easy_, CURLOPT_OPENSOCKETFUNCTION, +[](void* self, curlsocktype, curl_sockaddr* address) {
        const int fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
        if (auto& connection = *static_cast<Connection*>(self); connection.copies_sockets_)
          connection.socket_copies_.emplace_back(fcntl(fd, F_DUPFD_CLOEXEC, 0));
        return fd;
      });
}

// libcurl may have tried several addresses.
UniqueFd Connection::TakeSocket() {
  for (UniqueFd& copy : socket_copies_) {
    sockaddr_storage peer;
    socklen_t size = sizeof peer;
    if (getpeername(copy.get(), reinterpret_cast<sockaddr*>(&peer), &size) == 0)
      return std::move(copy);
  }
  return socket_copies_.empty() ? UniqueFd() : std::move(socket_copies_.back());
}

int Connection::connect_error() const {
  long error = 0;
  SHUNT_CURL(curl_easy_getinfo)(easy_, CURLINFO_OS_ERRNO, &error);
  return static_cast<int>(error);
}

Connection::~Connection() {
  Abandon();
  SHUNT_CURL(curl_easy_cleanup)(easy_);
  SHUNT_CURL(curl_multi_cleanup)(multi_);
}

void Connection::Abandon() {
  SHUNT_CURL(curl_multi_remove_handle)(multi_, easy_);
  SHUNT_CURL(curl_slist_free_all)(std::exchange(header_list_, nullptr));
}

void Connection::Start(const HttpRequest& request) {
  Abandon();
  response_ = {};
  const auto add = [&](const std::string& line) {
    header_list_ = SHUNT_CURL(curl_slist_append)(header_list_, line.c_str());
  };
  for (const auto& [name, value] : request.headers) add(fmt::format("{}: {}", name, value));
  SetOption(easy_, CURLOPT_HTTPHEADER, header_list_);
  SetOption(easy_, CURLOPT_URL, request.url.c_str());
  SetOption(easy_, CURLOPT_HTTPGET, 1L);
  SetOption(easy_, CURLOPT_NOBODY, request.method == "HEAD" ? 1L : 0L);
  if (request.method == "PUT" || request.method == "POST") {
    SetOption(easy_, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    SetOption(easy_, CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
  }
  SetOption(easy_, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  SHUNT_CURL(curl_multi_add_handle)(multi_, easy_);
  timer_ = Clock::now();
}

void Connection::OnHeader(std::string_view line) {
  const std::size_t colon = line.find(':');
  if (TrimSpace(line).empty()) {
    long status = 0;
    SHUNT_CURL(curl_easy_getinfo)(easy_, CURLINFO_RESPONSE_CODE, &status);
    response_.status = static_cast<int>(status);
  } else if (colon != std::string_view::npos && response_.headers.size() < kMostHeaders) {
    response_.headers[ToLower(line.substr(0, colon))] = TrimSpace(line.substr(colon + 1));
  }
}

void Connection::OnSocket(int socket, int wanted) {
  std::erase_if(sockets_, [&](const pollfd& known) { return known.fd == socket; });
  if (wanted == CURL_POLL_REMOVE) return;
  const int events =
      ((wanted & CURL_POLL_IN) != 0 ? POLLIN : 0) | ((wanted & CURL_POLL_OUT) != 0 ? POLLOUT : 0);
  sockets_.push_back({socket, static_cast<short>(events), 0});
}

Expected<void> Connection::Act(int socket, int events) {
  int count = 0;
  const CURLMcode acted = SHUNT_CURL(curl_multi_socket_action)(multi_, socket, events, &count);
  if (acted != CURLM_OK) return Fail(EIO, SHUNT_CURL(curl_multi_strerror)(acted));
  const CURLMsg* const message = SHUNT_CURL(curl_multi_info_read)(multi_, &count);
  if (message == nullptr) return {};
  const CURLcode code = message->data.result;
  response_.complete = code == CURLE_OK;
  if (response_.complete) return {};
  return Fail(IsLasting(code) ? EIO : ECONNRESET, SHUNT_CURL(curl_easy_strerror)(code));
}

// Returns once a socket has been ready, or the response is complete.
Expected<void> Connection::Step(Deadline stalled) {
  while (!response_.complete) {
    std::vector<pollfd> ready = sockets_;
    if (WaitForFds(ready, std::min(timer_, stalled))) {
      const pollfd& socket = *std::ranges::find_if(ready, &pollfd::revents);
      return Act(socket.fd, ((socket.revents & POLLOUT) != 0 ? CURL_CSELECT_OUT : 0) |
                                ((socket.revents & ~POLLOUT) != 0 ? CURL_CSELECT_IN : 0));
    }
    if (Clock::now() >= stalled) return Fail(ECONNRESET, "The server has stopped answering");
    timer_ = kNever;
    SHUNT_TRY(Act(CURL_SOCKET_TIMEOUT, 0));
  }
  return {};
}

Expected<void> Connection::Receive(std::size_t bytes, Deadline until) {
  while (!response_.complete && response_.body.size() < bytes)
    SHUNT_TRY(Step(std::min(until, After(kLongestSilence))));
  return {};
}

Expected<void> Connection::ReceiveHeaders(Deadline until) {
  while (!response_.complete && response_.status == 0) {
    const Expected<void> stepped = Step(until);
    if (!stepped && response_.status == 0) return stepped;
  }
  return {};
}

std::string PercentEncode(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const char c : text) {
    if (IsAlnum(c) || std::string_view("-._~").contains(c) || kept.contains(c)) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

}  // namespace shunt::http
