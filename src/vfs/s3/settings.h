#pragma once

#include <map>
#include <string>

#include "base/settings.h"

namespace shunt::s3 {

struct Credentials {
  std::string access_key;  // Without one, requests are not signed.
  std::string secret_key;
  std::string session_token;
};

struct BucketSettings {
  // No error repeats a credential or the endpoint, which might hold one.
  static Expected<BucketSettings> Read(const Settings& config);

  std::string bucket;
  std::string prefix;  // Empty, or ends in a slash.
  std::string region;
  std::string scheme;
  std::string host;         // With the port, and with the bucket unless that is in the path.
  std::string base_path;    // What comes before "/KEY".
  Credentials credentials;  // Unless there are some, or it is anonymous, they are looked up.
  bool is_anonymous = false;
  std::string profile;
  std::size_t part_size = 0;
  std::string ca_bundle;
  int attempts = 0;
};

}  // namespace shunt::s3
