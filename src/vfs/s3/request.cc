#include "vfs/s3/request.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "base/formats/libcrypto.h"
#include "base/text/base_encoding.h"
#include "base/text/text.h"

namespace shunt::s3 {
namespace {

std::string Hash(const EVP_MD* kind, std::string_view bytes) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  SHUNT_CRYPTO(EVP_Digest)(bytes.data(), bytes.size(), digest.data(), &size, kind, nullptr);
  return {digest.begin(), digest.begin() + size};
}

std::string Hex(std::string_view bytes) {
  const auto* const first = reinterpret_cast<const unsigned char*>(bytes.data());
  return fmt::format("{:02x}", fmt::join(first, first + bytes.size(), ""));
}

std::string HexSha256(std::string_view bytes) {
  return Hex(Hash(SHUNT_CRYPTO(EVP_sha256)(), bytes));
}

std::string WithSingleSpaces(std::string_view value) {
  std::string text;
  for (const char c : TrimSpace(value)) {
    const bool is_blank = c == ' ' || c == '\t';
    if (!is_blank || !text.ends_with(' ')) text += is_blank ? ' ' : c;
  }
  return text;
}

// Signature Version 4. That of the pinned libcurl is wrong for a header with two spaces in a row.
void Sign(HttpRequest& request, std::string_view path, std::string_view query,
          const BucketSettings& settings, const Credentials& credentials) {
  const std::string time = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(std::time(nullptr)));
  Headers& headers = request.headers;
  headers["host"] = settings.host;
  headers["x-amz-date"] = time;
  const std::string payload = headers["x-amz-content-sha256"] = HexSha256(request.body);
  if (!credentials.session_token.empty())
    headers["x-amz-security-token"] = credentials.session_token;
  std::string names;
  std::string lines;
  for (const auto& [name, value] : headers) {
    names += (names.empty() ? "" : ";") + name;
    lines += fmt::format("{}:{}\n", name, WithSingleSpaces(value));
  }
  const std::string scope =
      fmt::format("{}/{}/s3/aws4_request", time.substr(0, time.find('T')), settings.region);
  std::string key = "AWS4" + credentials.secret_key;
  for (const std::string_view part : Split(scope, '/')) key = HmacSha256(key, part);
  const std::string canonical =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.method, path, query, lines, names, payload);
  const std::string signature = HmacSha256(
      key, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, HexSha256(canonical)));
  headers["authorization"] =
      fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
                  credentials.access_key, scope, names, Hex(signature));
}

}  // namespace

Expected<HttpRequest> Prepare(const Request& request, const BucketSettings& settings,
                              const Credentials& credentials) {
  SHUNT_TRY(kLibraries.Check());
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
  // Under Object Lock, S3 takes no upload without a checksum.
  if (request.method == "PUT" && !request.headers.contains("x-amz-copy-source"))
    prepared.headers["content-md5"] = EncodeBase64(Hash(SHUNT_CRYPTO(EVP_md5)(), request.body));
  if (!credentials.access_key.empty()) Sign(prepared, path, query, settings, credentials);
  return prepared;
}

std::string Decode(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return http::PercentDecode(spaced);
}

}  // namespace shunt::s3
