#include "base/http/libcurl.h"

#include <unistd.h>

#include <algorithm>

#include "base/tasks/wait.h"

namespace shunt::http {

std::string SystemCertificateBundle() {
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(path, R_OK) == 0) return path;
  }
  return {};
}

CurlHandle::CurlHandle()
    : multi_(SHUNT_CURL(curl_multi_init)()), easy_(SHUNT_CURL(curl_easy_init)()) {}

Expected<std::unique_ptr<CurlHandle>> CurlHandle::Make() {
  constexpr long kBufferSize = 256 << 10;
  SHUNT_TRY(kLibraries.Check());
  static const CURLcode kStarted = SHUNT_CURL(curl_global_init)(CURL_GLOBAL_DEFAULT);
  std::unique_ptr<CurlHandle> made(kStarted == CURLE_OK ? new CurlHandle : nullptr);
  if (!made || made->multi_ == nullptr || made->easy_ == nullptr)
    return Fail(EIO, "Cannot start libcurl");

  const auto set = [&](CURLMoption option, auto value) {
    SHUNT_CURL(curl_multi_setopt)(made->multi_, option, value);
  };
  set(CURLMOPT_SOCKETDATA, made.get());
  set(
      CURLMOPT_SOCKETFUNCTION, +[](CURL*, curl_socket_t socket, int wanted, void* self, void*) {
        static_cast<CurlHandle*>(self)->OnSocket(socket, wanted);
        return 0;
      });
  set(CURLMOPT_TIMERDATA, &made->timer_);
  set(
      CURLMOPT_TIMERFUNCTION, +[](CURLM*, long wait, void* timer) {
        *static_cast<Deadline*>(timer) = wait < 0 ? kNever : After(std::chrono::milliseconds(wait));
        return 0;
      });
  made->Set(CURLOPT_NOSIGNAL, 1L);
  made->Set(CURLOPT_BUFFERSIZE, kBufferSize);
  // Or abandoning a request would wait for its name lookup.
  made->Set(CURLOPT_QUICK_EXIT, 1L);
  return made;
}

CurlHandle::~CurlHandle() {
  Stop();
  SHUNT_CURL(curl_easy_cleanup)(easy_);
  SHUNT_CURL(curl_multi_cleanup)(multi_);
}

void CurlHandle::KeepAtMost(long connections) const {
  SHUNT_CURL(curl_multi_setopt)(multi_, CURLMOPT_MAXCONNECTS, connections);
}

void CurlHandle::Start() {
  result_.reset();
  SHUNT_CURL(curl_multi_add_handle)(multi_, easy_);
  timer_ = Clock::now();
}

void CurlHandle::Stop() { SHUNT_CURL(curl_multi_remove_handle)(multi_, easy_); }

void CurlHandle::OnSocket(int socket, int wanted) {
  std::erase_if(sockets_, [&](const pollfd& known) { return known.fd == socket; });
  if (wanted == CURL_POLL_REMOVE) return;
  const int events =
      ((wanted & CURL_POLL_IN) != 0 ? POLLIN : 0) | ((wanted & CURL_POLL_OUT) != 0 ? POLLOUT : 0);
  sockets_.push_back({socket, static_cast<short>(events), 0});
}

void CurlHandle::Act(int socket, int events) {
  int count = 0;
  if (SHUNT_CURL(curl_multi_socket_action)(multi_, socket, events, &count) != CURLM_OK)
    result_ = CURLE_OUT_OF_MEMORY;
  if (const CURLMsg* const message = SHUNT_CURL(curl_multi_info_read)(multi_, &count))
    result_ = message->data.result;
}

bool CurlHandle::Step(Deadline until) {
  std::vector<pollfd> ready = sockets_;
  if (WaitForFds(ready, std::min(timer_, until))) {
    const pollfd& socket = *std::ranges::find_if(ready, &pollfd::revents);
    Act(socket.fd, ((socket.revents & POLLOUT) != 0 ? CURL_CSELECT_OUT : 0) |
                       ((socket.revents & ~POLLOUT) != 0 ? CURL_CSELECT_IN : 0));
    return true;
  }
  if (Clock::now() >= timer_) {
    timer_ = kNever;
    Act(CURL_SOCKET_TIMEOUT, 0);
  }
  return false;
}

}  // namespace shunt::http
