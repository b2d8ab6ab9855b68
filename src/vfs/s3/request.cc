#include "vfs/s3/request.h"

#include <fmt/core.h>

#include "base/formats/digest.h"
#include "base/text/text.h"

namespace shunt::s3 {
namespace {

constexpr int kHexadecimal = 16;

}  // namespace

Expected<HttpRequest> Prepare(const Request& request, const BucketSettings& settings) {
  std::string path = settings.base_path;
  if (!request.key.empty() || path.empty()) path += '/' + http::PercentEncode(request.key, "/");
  std::string query;
  for (const auto& [name, value] : request.query) {
    query += fmt::format("{}{}={}", query.empty() ? "" : "&", name, http::PercentEncode(value));
  }
  HttpRequest prepared{request.method,
                       fmt::format("{}://{}{}{}{}", settings.scheme, settings.host, path,
                                   query.empty() ? "" : "?", query),
                       request.headers, request.body};
  // S3's own default, in place of libcurl's.
  if (request.method == "PUT" || request.method == "POST")
    prepared.headers.emplace("content-type", "binary/octet-stream");
  if (settings.access_key.empty()) return prepared;

  Digest digest = SHUNT_TRY(Digest::Start("SHA256"));
  digest.Add(request.body);
  prepared.headers["host"] = settings.host;
  prepared.headers["x-amz-content-sha256"] = digest.Finish();
  if (!settings.session_token.empty())
    prepared.headers["x-amz-security-token"] = settings.session_token;
  return prepared;
}

std::string Decode(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const auto byte = text.starts_with('%') && text.size() >= 3
                          ? ParseInteger<unsigned char>(text.substr(1, 2), kHexadecimal)
                          : std::nullopt;
    decoded += static_cast<char>(byte.value_or(text.front() == '+' ? ' ' : text.front()));
    text.remove_prefix(byte ? 3 : 1);
  }
  return decoded;
}

}  // namespace shunt::s3
