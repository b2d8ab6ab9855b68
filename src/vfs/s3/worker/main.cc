// aws-credentials PROFILE CA_BUNDLE: asks the one source of credentials that the host has set up.
// Either argument may be empty. It prints "none", or "error" and a cause, or "found" and then the
// key's id, its secret, the token and the time of expiry, each on a line.
//
// The library's own chain would go on to the next source when one fails, and so act as someone
// else.
#include <aws/auth/auth.h>
#include <aws/auth/credentials.h>
#include <aws/common/string.h>
#include <aws/io/channel_bootstrap.h>
#include <aws/io/event_loop.h>
#include <aws/io/host_resolver.h>
#include <aws/io/tls_channel_handler.h>
#include <aws/sdkutils/aws_profile.h>
#include <strings.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "vfs/s3/worker/endpoints.h"

namespace shunt::s3::worker {
namespace {

struct Source {
  std::string name;
  aws_credentials_provider* provider = nullptr;
  bool may_be_absent = false;
  const char* failure = nullptr;  // In place of the library's own text.
};

[[noreturn]] void End(const char* text) {
  static_cast<void>(std::fputs(text, stdout));
  static_cast<void>(std::fflush(stdout));
  std::_Exit(0);
}

void OnCredentials(aws_credentials* found, int error, void* asked) {
  const Source& source = *static_cast<const Source*>(asked);
  if (found == nullptr && source.may_be_absent) End("none\n");
  if (found == nullptr)
    Fail(source.name.c_str(), source.failure != nullptr ? source.failure : aws_error_str(error));
  std::string text = "found\n";
  for (const aws_byte_cursor part :
       {aws_credentials_get_access_key_id(found), aws_credentials_get_secret_access_key(found),
        aws_credentials_get_session_token(found)})
    text.append(part.ptr, part.ptr + part.len).push_back('\n');
  End((text + std::to_string(aws_credentials_get_expiration_timepoint_seconds(found)) + '\n')
          .c_str());
}

class Finder {
 public:
  Finder(const char* profile, const char* ca_bundle)
      : is_named_(*profile != '\0'), profile_(aws_byte_cursor_from_c_str(profile)) {
    aws_event_loop_group* const loops = aws_event_loop_group_new_default(allocator_, 1, nullptr);
    const aws_host_resolver_default_options names{.max_entries = 4, .el_group = loops};
    const aws_client_bootstrap_options options{
        .event_loop_group = loops,
        .host_resolver = aws_host_resolver_new_default(allocator_, &names)};
    bootstrap_ = aws_client_bootstrap_new(allocator_, &options);
    aws_tls_ctx_options tls{};
    aws_tls_ctx_options_init_default_client(&tls, allocator_);
    if (*ca_bundle != '\0')
      aws_tls_ctx_options_override_default_trust_store_from_path(&tls, nullptr, ca_bundle);
    tls_ = aws_tls_client_ctx_new(allocator_, &tls);
  }

  Source Find() {
    if (!is_named_ && Variable("AWS_WEB_IDENTITY_TOKEN_FILE") != nullptr) return WebIdentity();
    const aws_string* const name = is_named_ ? aws_string_new_from_cursor(allocator_, &profile_)
                                             : aws_get_profile_name(allocator_, nullptr);
    profile_ = aws_byte_cursor_from_string(name);
    const std::string subject = std::string("the profile '") + aws_string_c_str(name) + "'";
    aws_profile_collection* const all = ReadProfiles();
    const aws_profile* const profile = aws_profile_collection_get_profile(all, name);
    if (profile == nullptr && (is_named_ || Variable("AWS_PROFILE") != nullptr))
      Fail(subject.c_str(), "there is none of that name");
    const auto has = [&](const char* key) {
      return profile != nullptr &&
             aws_profile_get_property(profile, aws_string_new_from_c_str(allocator_, key)) !=
                 nullptr;
    };
    if (has("web_identity_token_file")) return WebIdentity();
    if (has("aws_access_key_id") || has("role_arn") || has("credential_process")) {
      const aws_credentials_provider_profile_options options{.profile_name_override = profile_,
                                                             .profile_collection_cached = all,
                                                             .bootstrap = bootstrap_,
                                                             .tls_ctx = tls_};
      return {subject, aws_credentials_provider_new_profile(allocator_, &options),
              /*may_be_absent=*/false,
              has("credential_process")
                  ? "its credential_process has failed, or printed no credentials"
                  : nullptr};
    }
    if (has("sso_session") || has("sso_start_url")) {
      Fail(subject.c_str(),
           "single sign-on needs a second profile, whose credential_process is `aws configure "
           "export-credentials --profile NAME`");
    }
    return OfMachine();
  }

 private:
  aws_profile_collection* ReadProfiles() {
    return aws_profile_collection_new_from_merge(
        allocator_,
        aws_profile_collection_new_from_file(
            allocator_, aws_get_config_file_path(allocator_, nullptr), AWS_PST_CONFIG),
        aws_profile_collection_new_from_file(
            allocator_, aws_get_credentials_file_path(allocator_, nullptr), AWS_PST_CREDENTIALS));
  }

  Source WebIdentity() {
    const aws_credentials_provider_sts_web_identity_options options{
        .bootstrap = bootstrap_, .tls_ctx = tls_, .profile_name_override = profile_};
    return {"the web identity",
            aws_credentials_provider_new_sts_web_identity(allocator_, &options)};
  }

  Source OfMachine() {
    if (Variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") != nullptr ||
        Variable("AWS_CONTAINER_CREDENTIALS_FULL_URI") != nullptr) {
      const aws_credentials_provider_ecs_environment_options options{.bootstrap = bootstrap_,
                                                                     .tls_ctx = tls_};
      return {"the container's credentials",
              aws_credentials_provider_new_ecs_from_environment(allocator_, &options)};
    }
    const char* const is_off = Variable("AWS_EC2_METADATA_DISABLED");
    if (is_off != nullptr && strcasecmp(is_off, "true") == 0) End("none\n");
    const aws_credentials_provider_imds_options options{.bootstrap = bootstrap_};
    return {"the instance's credentials", aws_credentials_provider_new_imds(allocator_, &options),
            /*may_be_absent=*/true};
  }

  aws_allocator* const allocator_ = aws_default_allocator();
  const bool is_named_;
  aws_byte_cursor profile_;
  aws_client_bootstrap* bootstrap_;
  aws_tls_ctx* tls_;
};

}  // namespace
}  // namespace shunt::s3::worker

int main(int count, char** arguments) {
  using namespace shunt::s3::worker;
  if (count != 3) return 2;
  aws_auth_library_init(aws_default_allocator());
  ObeyEndpointVariables();
  static Finder finder(arguments[1], arguments[2]);
  static Source source = finder.Find();
  if (source.provider == nullptr ||
      aws_credentials_provider_get_credentials(source.provider, OnCredentials, &source) != 0)
    OnCredentials(nullptr, aws_last_error(), &source);
  while (true) pause();
}
