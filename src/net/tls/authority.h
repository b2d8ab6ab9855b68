#pragma once

#include <string>

#include "net/address.h"

struct ssl_st;

namespace shunt::net {

// Vouches for shunt when it stands between a program and a host. There is one for each process, and
// its key is never stored. Thread-safe.
class Authority {
 public:
  static Expected<Authority*> OfProcess();

  virtual const std::string& pem() const = 0;
  // The server's side of a new session, with a certificate for `host`. The caller frees it.
  virtual Expected<ssl_st*> NewSession(const Host& host) = 0;

 protected:
  ~Authority() = default;
};

}  // namespace shunt::net
