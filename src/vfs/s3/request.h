#pragma once

#include <map>
#include <string>
#include <string_view>

#include "vfs/s3/http.h"
#include "vfs/s3/settings.h"

namespace shunt::s3 {

struct Request {
  std::string method;
  std::string key;  // Empty for the bucket itself.
  std::map<std::string, std::string> query;
  Headers headers;
  std::string_view body;
};

// Addresses the request, and signs it and its body with Signature Version 4.
Result<HttpRequest> Sign(const Request& request, const Settings& settings);

// Percent-encodes all but letters, digits, "-._~" and the characters of `kept`.
std::string Encode(std::string_view text, std::string_view kept = {});
// For a name in a listing, where a plus sign is a blank.
std::string Decode(std::string_view text);

}  // namespace shunt::s3
