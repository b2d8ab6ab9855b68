#include "vfs/s3/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/text/text.h"
#include "base/text/unicode.h"

namespace shunt::s3 {
namespace {

constexpr int kDefaultAttempts = 5;

std::string Variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? "" : std::string(TrimSpace(value));
}

// The first of the key and the variables that is not empty.
std::string FirstOf(const Settings& config, const char* key,
                    std::initializer_list<const char*> variables = {}) {
  std::string value(TrimSpace(TextOf(config, key)));
  for (const char* const name : variables) {
    if (value.empty()) value = Variable(name);
  }
  return value;
}

bool IsMadeOf(std::string_view text, std::string_view punctuation) {
  return !text.empty() &&
         std::ranges::all_of(text, [&](char c) { return IsAlnum(c) || punctuation.contains(c); });
}

// The three belong together, so they are all the mount's or all the host's.
Expected<void> ReadCredentials(const Settings& config, BucketSettings& settings) {
  auto& [access_key, secret_key, session_token] = settings.credentials;
  settings.credentials = {FirstOf(config, "aws_access_key_id"),
                          FirstOf(config, "aws_secret_access_key"),
                          FirstOf(config, "aws_session_token")};
  settings.profile = FirstOf(config, "profile");
  settings.is_anonymous = FindSetting<bool>(config, "anonymous").value_or(false);
  const auto all = [&] { return access_key + secret_key + session_token; };
  const auto ways = std::ranges::count(
      std::array{!all().empty(), !settings.profile.empty(), settings.is_anonymous}, true);
  if (ways > 1) return Fail(EINVAL, "give only one of keys, a profile and anonymous");
  const bool from_host = ways == 0;
  if (from_host) {
    settings.credentials = {Variable("AWS_ACCESS_KEY_ID"), Variable("AWS_SECRET_ACCESS_KEY"),
                            Variable("AWS_SESSION_TOKEN")};
  }
  if (!all().empty() && (access_key.empty() || secret_key.empty())) {
    return Fail(EINVAL, from_host ? "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
                                  : "give both aws_access_key_id and aws_secret_access_key");
  }
  if (std::ranges::any_of(all(), [](unsigned char c) { return c < ' '; })) {
    return Fail(EINVAL, "a credential holds a line break or another control character");
  }
  return {};
}

Expected<void> ReadAddress(const Settings& config, BucketSettings& settings) {
  std::string endpoint =
      FirstOf(config, "endpoint_url", {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  // A dot in the bucket would not match Amazon's certificate.
  const bool in_path = FindSetting<bool>(config, "path_style")
                           .value_or(!endpoint.empty() || settings.bucket.contains('.'));
  if (endpoint.empty()) {
    endpoint = fmt::format("https://s3.{}.amazonaws.com{}", settings.region,
                           settings.region.starts_with("cn-") ? ".cn" : "");
  }
  while (endpoint.ends_with('/')) endpoint.pop_back();
  const std::size_t colon = endpoint.find("://");
  settings.scheme = ToLower(endpoint.substr(0, colon));
  const std::string rest = colon == std::string::npos ? "" : endpoint.substr(colon + 3);
  settings.host = ToLower(rest.substr(0, rest.find('/')));
  settings.base_path = rest.substr(settings.host.size());
  if ((settings.scheme != "http" && settings.scheme != "https") ||
      !IsMadeOf(settings.host, "-._:[]") || !IsMadeOf(settings.base_path + '/', "-._/")) {
    return Fail(EINVAL, "endpoint_url must look like https://HOST or http://HOST:PORT");
  }
  if (in_path) {
    settings.base_path += '/' + settings.bucket;
  } else {
    settings.host.insert(0, settings.bucket + '.');
  }
  return {};
}

}  // namespace

Expected<BucketSettings> BucketSettings::Read(const Settings& config) {
  BucketSettings settings{.bucket = FirstOf(config, "bucket"),
                          .prefix = FirstOf(config, "key_prefix"),
                          .region = FirstOf(config, "region", {"AWS_REGION", "AWS_DEFAULT_REGION"}),
                          .ca_bundle = Variable("AWS_CA_BUNDLE")};
  if (!IsMadeOf(settings.bucket, "-._") || !IsAlnum(settings.bucket.front())) {
    return Fail(EINVAL, "bucket must be a bare name, with any folder in key_prefix");
  }
  if (settings.region.empty()) settings.region = "us-east-1";
  if (!IsMadeOf(settings.region, "-_"))
    return Fail(EINVAL, "region must be a name such as us-east-1");
  settings.prefix.erase(0, settings.prefix.find_first_not_of('/'));
  if (!settings.prefix.empty() && !settings.prefix.ends_with('/')) settings.prefix += '/';
  const std::string attempts = Variable("AWS_MAX_ATTEMPTS");
  settings.attempts = attempts.empty() ? kDefaultAttempts : ParseInteger<int>(attempts).value_or(0);
  if (settings.attempts < 1) return Fail(EINVAL, "AWS_MAX_ATTEMPTS must be a positive number");
  const int part =
      ParseInteger<int>(FindSetting<std::string>(config, "part_mib").value_or("8")).value_or(0);
  if (part < 5 || part > 5120) return Fail(EINVAL, "part_mib must be a number from 5 to 5120");
  settings.part_size = static_cast<std::size_t>(part) << 20;
  SHUNT_TRY(ReadCredentials(config, settings));
  SHUNT_TRY(ReadAddress(config, settings));
  return settings;
}

}  // namespace shunt::s3
