#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/http/connection.h"
#include "vfs/s3/settings.h"

namespace shunt::s3 {

using http::Connection;
using http::Headers;
using http::HttpRequest;
using http::HttpResponse;

struct Request {
  std::string method;
  std::string key;  // Empty for the bucket itself.
  std::map<std::string, std::string> query;
  Headers headers;
  std::string_view body;
};

// Addresses the request, and signs it.
Expected<HttpRequest> Prepare(const Request& request, const BucketSettings& settings,
                              const Credentials& credentials);

// For a name in a listing, where a plus sign is a blank.
std::string Decode(std::string_view text);

}  // namespace shunt::s3
