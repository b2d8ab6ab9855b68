#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "net/address.h"

struct ssl_ctx_st;
struct ssl_st;

namespace shunt::net {

// The certificate authorities that the host trusts. Reading them takes tens of milliseconds, so it
// happens on first use, and workspaces with the same files share one. Thread-safe.
class Trust {
 public:
  // The files that the host's variables name now, or else the system's.
  static std::vector<std::string> FindSources();
  static std::shared_ptr<Trust> Of(const std::vector<std::string>& sources);

  explicit Trust(std::string pem) : pem_(std::move(pem)) {}
  ~Trust();
  Trust(const Trust&) = delete;
  Trust& operator=(const Trust&) = delete;

  // For programs: with shunt's own authority.
  std::string Bundle() const;
  // The client's side of a new session, which checks that the server is `host`. The caller frees
  // it.
  Expected<ssl_st*> NewSession(const Host& host);
  // Has a context of libcurl's trust the same.
  Expected<void> ShareWith(ssl_ctx_st* context);

 private:
  Expected<ssl_ctx_st*> Context();

  const std::string pem_;
  std::mutex mutex_;
  ssl_ctx_st* context_ = nullptr;
};

// Has a context of libcurl's trust shunt's own authority, and no other.
Expected<void> TrustOnlyShunt(ssl_ctx_st* context);

}  // namespace shunt::net
