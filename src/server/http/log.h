#pragma once

#include <string>
#include <string_view>

#include "server/json.h"

namespace shunt::server::http {

// What the server writes to stderr: warnings as text, or those and each request as JSON Lines.
// Thread-safe.
class Log {
 public:
  explicit Log(bool is_json) : is_json_(is_json) {}

  bool is_json() const { return is_json_; }
  void Warn(const std::string& message) const;
  void Note(std::string_view event, Json fields) const;

 private:
  const bool is_json_;
};

}  // namespace shunt::server::http
