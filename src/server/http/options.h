#pragma once

// The settings of the HTTP server, which do not change once it runs.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace shunt::server::http {

inline constexpr std::uint16_t kDefaultPort = 8765;

struct Options {
  std::string host = "127.0.0.1";
  std::uint16_t port = kDefaultPort;
  std::vector<std::string> allowed_hosts;
  std::string token;                     // The operator's.
  std::optional<std::string> state;      // A folder, or a URL of PostgreSQL.
  std::optional<std::string> state_key;  // Seals the secrets there.
  std::optional<std::string> advertised_url;
  std::optional<std::string> webhook;
  std::string webhook_secret;
  std::string log_format = "text";
  std::optional<std::string> workspace_file;
  std::optional<std::string> tls_certificate;
  std::optional<std::string> tls_key;
  std::size_t most_body = std::size_t{16} << 20;
  std::size_t most_buffered = std::size_t{1} << 30;
  std::size_t most_connections = 4096;
  std::size_t most_lines = 2048;
  std::size_t most_parked_seconds = 3600;
  // These are in seconds. A lifetime of 0 has no end.
  double unload_after = 300;
  double workspace_lifetime = 0;
  double session_lifetime = 0;
  std::optional<double> grace;
};

}  // namespace shunt::server::http
