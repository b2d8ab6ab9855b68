#include "vfs/s3/credentials.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/http/libcurl.h"
#include "base/processes/child.h"
#include "base/processes/host_program.h"
#include "base/processes/worker_path.h"
#include "base/text/text.h"
#include "base/unix_time.h"

namespace shunt::s3 {
namespace {

constexpr double kRenewedEarly = 300;
// A file may be edited, and a machine may be given a role.
constexpr double kLongestKept = 900;
constexpr double kBetweenFailures = 10;

struct Found {
  Credentials credentials;
  double expires_at = INFINITY;
};

Expected<Found> LookUp(const std::string& profile, const std::string& ca_bundle) {
  constexpr std::size_t kLargestAnswer = 64 << 10;
  const std::unique_ptr<Child> child =
      SHUNT_TRY(Child::Start({{SHUNT_TRY(FindBundledFile("aws-credentials")), profile,
                               ca_bundle.empty() ? http::SystemCertificateBundle() : ca_bundle},
                              HostVariables()}));
  std::string answer;
  std::array<char, 4096> buffer;
  for (std::size_t size = 0; answer.size() < kLargestAnswer && (size = child->Read(buffer)) > 0;)
    answer.append(buffer.data(), size);
  const std::vector<std::string_view> lines = Split(answer, '\n');
  if (answer == "none\n") return Found();
  if (answer.starts_with("error\n")) return Fail(EACCES, std::string(lines[1]));
  if (!answer.starts_with("found\n") || lines.size() != 6 || answer.contains('\r'))
    return Fail(EACCES, "the lookup gave no usable answer");
  return Found{{std::string(lines[1]), std::string(lines[2]), std::string(lines[3])},
               static_cast<double>(ParseInteger<std::uint64_t>(lines[4]).value_or(0))};
}

}  // namespace

CredentialSource::CredentialSource(const BucketSettings& settings)
    : profile_(settings.profile),
      ca_bundle_(settings.ca_bundle),
      current_(settings.credentials),
      renew_at_(settings.is_anonymous || !current_.access_key.empty() ? INFINITY : 0) {}

Expected<Credentials> CredentialSource::Get() {
  const std::lock_guard lock(mutex_);
  if (UnixTime() < renew_at_) return current_;
  Expected<Found> found = LookUp(profile_, ca_bundle_);
  const double now = UnixTime();
  const bool has_failed = !found || found->credentials.access_key.empty();
  if (has_failed && !current_.access_key.empty() && now < expires_at_) {
    renew_at_ = std::min(now + kBetweenFailures, expires_at_);
    return current_;
  }
  if (!found) return Fail(EACCES, "no credentials from " + found.error().Message());
  current_ = std::move(found->credentials);
  expires_at_ = found->expires_at;
  const double left = expires_at_ - now;
  renew_at_ = now + std::min(std::max(left - kRenewedEarly, left / 2), kLongestKept);
  return current_;
}

}  // namespace shunt::s3
