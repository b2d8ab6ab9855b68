#pragma once

#include "server/http/request.h"

namespace shunt::server::http {

// One row of the table of routes.
struct Route {
  // What must be there before the route is called.
  enum class Needs : std::uint8_t {
    kNothing,
    kRecord,     // The workspace's record, from the store.
    kNoPeer,     // Also, no peer has the workspace.
    kWorkspace,  // It is open here.
  };

  std::string_view method;
  std::string_view path;
  unsigned roles;  // Who may call it. With none, it needs no token.
  Needs needs;
  void (*handle)(const Request&);
  std::string_view parameters = {};  // Of the query, between spaces.
};

// The route, and what stands for each star in its path. Throws Failure.
std::pair<const Route*, std::vector<std::string>> FindRoute(const Exchange& exchange);

}  // namespace shunt::server::http
