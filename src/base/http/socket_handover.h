#pragma once

#include "base/http/libcurl.h"
#include "base/io/unique_fd.h"

namespace shunt::http {

// Gives libcurl a socket that is connected already. libcurl 7.88 connects whatever it is given,
// despite CURL_SOCKOPT_ALREADY_CONNECTED. So it first gets a socket that connects to itself, and
// the real one takes that one's number before anything is sent.
class SocketHandover {
 public:
  // For CURLOPT_OPENSOCKETFUNCTION. libcurl owns the result.
  Expected<int> Begin(UniqueFd connected, curl_sockaddr& address);
  // For the callbacks that come before TLS and before a request. Once is enough.
  Expected<void> Complete();
  // libcurl uses a connection again only if it has seen an IP address at its other end.
  bool has_address() const { return has_address_; }

 private:
  UniqueFd connected_;
  int number_ = -1;
  bool has_address_ = false;
};

}  // namespace shunt::http
