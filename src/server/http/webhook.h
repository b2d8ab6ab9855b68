#pragma once

#include "server/http/log.h"
#include "server/http/options.h"
#include "server/periodic.h"
#include "server/state/catalog.h"
#include "shunt/error.h"

namespace shunt::server::http {

// Posts each new ask to `--webhook`, signed as Standard Webhooks says, until the receiver takes it
// or it is answered. The catalog is the queue, so any server may send one. Its arguments outlive
// it.
class Webhook {
 public:
  // Throws std::runtime_error for a URL or a secret that cannot be used.
  Webhook(const Options& options, const Catalog& catalog, const Log& log);

 private:
  void DeliverDue(const std::stop_token& stop) const;
  Expected<void> Post(const ListedAsk& ask, const std::stop_token& stop) const;

  const std::string url_;
  const std::string key_;
  const Catalog& catalog_;
  const Log& log_;
  const Periodic sender_;
};

}  // namespace shunt::server::http
