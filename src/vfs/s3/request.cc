#include "vfs/s3/request.h"

#include <fmt/core.h>

#include <array>
#include <ctime>

#include "base/digest.h"
#include "base/text.h"

namespace shunt::s3 {
namespace {

constexpr int kHexadecimal = 16;

// In hexadecimal.
Result<std::string> Sha256(std::string_view bytes) {
  Digest digest = SHUNT_TRY(Digest::Start("SHA256"));
  digest.Add(bytes);
  return digest.Finish();
}

std::string Timestamp() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  std::array<char, sizeof "20000101T000000Z"> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y%m%dT%H%M%SZ", &parts)};
}

// `target` is the method, path and query, each on a line.
Result<std::string> Authorization(std::string target, const Headers& headers,
                                  const Settings& settings) {
  std::vector<std::string> names;
  for (const auto& [name, value] : headers) {
    target += fmt::format("{}:{}\n", name, value);
    names.push_back(name);
  }
  const std::string signed_names = Join(names, ";");
  target += fmt::format("\n{}\n{}", signed_names, headers.at("x-amz-content-sha256"));

  const std::string& time = headers.at("x-amz-date");
  const std::string scope =
      fmt::format("{}/{}/s3/aws4_request", time.substr(0, 8), settings.region);
  std::string key = "AWS4" + settings.secret_key;
  for (const std::string_view step : Split(scope, '/')) key = SHUNT_TRY(HmacSha256(key, step));
  const std::string hash = SHUNT_TRY(Sha256(target));
  std::string signature;
  for (const unsigned char byte :
       SHUNT_TRY(HmacSha256(key, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, hash)))) {
    signature += fmt::format("{:02x}", byte);
  }
  return fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
                     settings.access_key, scope, signed_names, signature);
}

}  // namespace

Result<HttpRequest> Sign(const Request& request, const Settings& settings) {
  std::string path = settings.base_path;
  if (!request.key.empty() || path.empty()) path += '/' + Encode(request.key, "/");
  std::string query;
  for (const auto& [name, value] : request.query) {
    query += fmt::format("{}{}={}", query.empty() ? "" : "&", name, Encode(value));
  }
  HttpRequest http{request.method,
                   fmt::format("{}://{}{}{}{}", settings.scheme, settings.host, path,
                               query.empty() ? "" : "?", query),
                   request.headers, request.body};
  if (settings.access_key.empty()) return http;

  http.headers["host"] = settings.host;
  http.headers["x-amz-date"] = Timestamp();
  http.headers["x-amz-content-sha256"] = SHUNT_TRY(Sha256(request.body));
  if (!settings.session_token.empty())
    http.headers["x-amz-security-token"] = settings.session_token;
  std::string authorization = SHUNT_TRY(Authorization(
      fmt::format("{}\n{}\n{}\n", request.method, path, query), http.headers, settings));
  http.headers["authorization"] = std::move(authorization);
  return http;
}

std::string Encode(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const char c : text) {
    if (IsAlnum(c) || std::string_view("-._~").contains(c) || kept.contains(c)) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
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
