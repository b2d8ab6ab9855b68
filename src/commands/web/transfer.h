#pragma once

#include <cstdio>
#include <exception>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "base/http/socket_handover.h"
#include "commands/web/url.h"
#include "net/connector.h"
#include "toolkit/context.h"

namespace shunt::commands::web {

// libcurl for a tool. It looks up no name, and opens no socket or file by itself: each connection,
// also after a redirect, comes from the line's network. The context outlives it.
class Transfer {
 public:
  struct Outcome {
    CURLcode code = CURLE_OK;
    std::string message;
    std::optional<Error> cause;  // If it was shunt that could not connect, or go on.
  };

  explicit Transfer(Context& ctx);
  ~Transfer();
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  // Set no option on it that names a file, a proxy or an address.
  const http::CurlHandle& curl() const { return *curl_; }

  void SetHeaders(const std::vector<std::string>& lines);
  // In seconds. Zero is none. The wait for an approval counts for neither.
  void SetTimeouts(double connecting, double whole);
  // In place of the host's authorities.
  void TrustOnly(std::string pem);
  void SetUpload(StreamPtr stream);
  void SetData(curl_mimepart* part, StreamPtr stream);
  // libcurl's own meter, on stderr.
  void ShowProgress();
  // Both in the Netscape format.
  void LoadCookies(std::string_view text);
  std::string ListCookies() const;

  Outcome Perform(const std::string& url);

  // Of the latest response. A name is in lower case.
  const std::vector<std::pair<std::string, std::string>>& headers() const { return headers_; }
  std::string Header(std::string_view name) const;
  // The last part of the file name that it suggests, if any.
  std::string SuggestedName() const;
  long status() const { return curl_->Get<long>(CURLINFO_RESPONSE_CODE); }
  const Url& connected_to() const { return connected_to_; }
  const std::string& peer() const { return peer_; }  // Its address, if that is known.

  // What these throw comes out of Perform(). False ends the transfer with CURLE_WRITE_ERROR.
  std::function<bool(std::string_view line)> on_header;
  std::function<bool(std::string_view bytes)> on_body;
  std::function<void(curl_infotype kind, std::string_view bytes)> on_trace;
  std::function<void()> on_connected;

 private:
  struct Source {
    Transfer& transfer;
    StreamPtr stream;
  };

  template <typename Answer>
  Answer Guarded(Answer failure, const auto& work);
  static std::size_t ReadSource(char* into, std::size_t size, std::size_t count, void* source);
  static int SeekSource(void* source, curl_off_t offset, int origin);
  void SetCallbacks();
  Expected<int> OpenSocket(curl_sockaddr& address);
  Expected<void> SetUpTrust(void* context) const;
  bool TakeHeader(std::string_view line);
  void SetTimers() const;
  Outcome Explain(Error cause) const;

  Context& ctx_;
  net::Connector connector_;
  const Charge memory_{Resource::kOverhead, 512 << 10};
  Charge descriptors_{Resource::kDescriptors, 6};
  std::list<Source> sources_;
  http::CurlList header_list_;
  http::CurlList no_lookup_;
  std::string host_header_;
  std::string first_host_;
  std::string authorities_;
  double connect_seconds_ = 0;
  double whole_seconds_ = 0;
  std::chrono::duration<double> time_to_admit_{};
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  std::FILE* meter_ = nullptr;

  http::SocketHandover handover_;
  Url connected_to_;
  std::string peer_;
  bool is_relayed_ = false;
  std::vector<std::pair<std::string, std::string>> headers_;
  MemoryCharge headers_charge_;
  std::optional<Error> cause_;
  std::exception_ptr thrown_;
  std::unique_ptr<http::CurlHandle> curl_;
};

}  // namespace shunt::commands::web
