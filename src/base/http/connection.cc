#include "base/http/connection.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/http/libcurl.h"
#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::http {
namespace {

constexpr long kConnectSeconds = 10;
constexpr std::chrono::seconds kLongestSilence{60};
constexpr std::size_t kMostHeaders = 500;

bool IsLasting(CURLcode code) {
  return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
         code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL;
}

}  // namespace

std::string HttpResponse::Header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Connection::Connection(std::unique_ptr<CurlHandle> curl) : curl_(std::move(curl)) {}

Connection::~Connection() = default;

Expected<std::unique_ptr<Connection>> Connection::Make(const ConnectionOptions& options) {
  std::unique_ptr<Connection> made(new Connection(SHUNT_TRY(CurlHandle::Make())));
  const CurlHandle& curl = *made->curl_;
  curl.Set(CURLOPT_HEADERDATA, made.get());
  curl.Set(
      CURLOPT_HEADERFUNCTION, +[](char* bytes, size_t, size_t size, void* self) {
        static_cast<Connection*>(self)->OnHeader({bytes, size});
        return size;
      });
  curl.Set(CURLOPT_WRITEDATA, &made->response_.body);
  curl.Set(
      CURLOPT_WRITEFUNCTION, +[](char* bytes, size_t, size_t size, void* body) {
        static_cast<std::string*>(body)->append(bytes, size);
        return size;
      });
  curl.Set(CURLOPT_PATH_AS_IS, 1L);
  curl.Set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  curl.Set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  curl.Set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl.Set(CURLOPT_EXPECT_100_TIMEOUT_MS, 1L);
  made->Configure(options);
  return made;
}

void Connection::Configure(const ConnectionOptions& options) {
  const auto set = [this](CURLoption option, const std::string& value) {
    if (!value.empty()) curl_->Set(option, value.c_str());
  };
  set(CURLOPT_CAINFO, options.ca_bundle.empty() ? SystemCertificateBundle() : options.ca_bundle);
  if (!options.pinned_key.empty()) {
    set(CURLOPT_PINNEDPUBLICKEY, "sha256//" + options.pinned_key);
    curl_->Set(CURLOPT_CAINFO, nullptr);
    curl_->Set(CURLOPT_SSL_VERIFYPEER, 0L);
    curl_->Set(CURLOPT_SSL_VERIFYHOST, 0L);
  }
  set(CURLOPT_UNIX_SOCKET_PATH, options.unix_socket);
  if (options.ignores_proxies) curl_->Set(CURLOPT_PROXY, "");
  copies_sockets_ = options.is_taken_over;
  curl_->Set(CURLOPT_OPENSOCKETDATA, this);
  curl_->Set(
      CURLOPT_OPENSOCKETFUNCTION, +[](void* self, curlsocktype, curl_sockaddr* address) {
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
  return static_cast<int>(curl_->Get<long>(CURLINFO_OS_ERRNO));
}

void Connection::Start(const HttpRequest& request) {
  curl_->Stop();
  response_ = {};
  header_list_ = std::make_unique<CurlList>();
  for (const auto& [name, value] : request.headers)
    header_list_->Add(fmt::format("{}: {}", name, value));
  curl_->Set(CURLOPT_HTTPHEADER, header_list_->get());
  curl_->Set(CURLOPT_URL, request.url.c_str());
  curl_->Set(CURLOPT_HTTPGET, 1L);
  curl_->Set(CURLOPT_NOBODY, request.method == "HEAD" ? 1L : 0L);
  if (request.method == "PUT" || request.method == "POST") {
    curl_->Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    curl_->Set(CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
  }
  curl_->Set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_->Start();
}

void Connection::OnHeader(std::string_view line) {
  const std::size_t colon = line.find(':');
  if (TrimSpace(line).empty()) {
    constexpr int kContinue = 100;
    const auto status = static_cast<int>(curl_->Get<long>(CURLINFO_RESPONSE_CODE));
    if (status != kContinue) response_.status = status;
  } else if (colon != std::string_view::npos && response_.headers.size() < kMostHeaders) {
    response_.headers[ToLower(line.substr(0, colon))] = TrimSpace(line.substr(colon + 1));
  }
}

// Returns once a socket has been ready, or more of the response has come. A quick server's answer
// can be read as a timer runs out, and nothing may follow it.
Expected<void> Connection::Step(Deadline stalled) {
  if (!Advance(stalled)) return Fail(ECONNRESET, "The server has stopped answering");
  return Outcome();
}

Expected<void> Connection::Poll(Deadline until) {
  Advance(until);
  return Outcome();
}

bool Connection::Advance(Deadline until) {
  const auto progress = [this] { return std::pair(response_.status, response_.body.size()); };
  const auto before = progress();
  while (!curl_->result() && !curl_->Step(until) && progress() == before) {
    if (!curl_->result() && Clock::now() >= until) return false;
  }
  return true;
}

Expected<void> Connection::Outcome() {
  const std::optional<CURLcode> code = curl_->result();
  response_.complete = code == CURLE_OK;
  if (!code || response_.complete) return {};
  return Fail(IsLasting(*code) ? EIO : ECONNRESET, SHUNT_CURL(curl_easy_strerror)(*code));
}

bool Connection::has_sent() const { return curl_->Get<long>(CURLINFO_REQUEST_SIZE) > 0; }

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

std::string PercentDecode(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool may_be_escape = text[i] == '%' && i + 2 < text.size();
    const auto byte =
        may_be_escape ? ParseInteger<std::uint8_t>(text.substr(i + 1, 2), 16) : std::nullopt;
    decoded += byte ? static_cast<char>(*byte) : text[i];
    if (byte) i += 2;
  }
  return decoded;
}

}  // namespace shunt::http
