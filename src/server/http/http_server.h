#pragma once

#include <memory>
#include <optional>
#include <string>

#include "server/http/service.h"
#include "server/http/webhook.h"

namespace shunt::server::http {

// `shunt serve`, from its start to its end. One thread uses it.
class HttpServer {
 public:
  explicit HttpServer(Options options);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  // Returns its URL, at which it now answers.
  Expected<std::string> Start();
  // Lets requests finish, hands its workspaces to its peers or saves them, and stops answering.
  void Stop();

 private:
  void Join(Membership& membership, const std::string& url);
  void OpenFirstWorkspaces();
  void HandOver(Membership& membership, Deadline until);

  Options options_;
  const Log log_;
  Listener listener_;
  ServerStorePtr store_;
  std::optional<Service> service_;
  std::optional<Webhook> webhook_;
  std::optional<Periodic> upkeep_;
};

}  // namespace shunt::server::http
