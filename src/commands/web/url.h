#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace shunt::commands::web {

// As libcurl reads it. Without a scheme, it is http.
struct Url {
  static std::optional<Url> Parse(const std::string& text);

  bool is_web() const { return scheme == "http" || scheme == "https"; }
  // The last part of the path, as it is written.
  std::string FileName() const { return path.substr(path.rfind('/') + 1); }

  std::string whole;
  std::string scheme;
  std::string host;
  std::uint16_t port = 0;
  std::string path;
  std::string query;
};

// With `text` at the end of its query.
std::string AddToQuery(std::string url, std::string_view text);

}  // namespace shunt::commands::web
