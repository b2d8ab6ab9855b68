#include "vfs/s3/worker/endpoints.h"

#include <aws/auth/credentials.h>
#include <aws/auth/private/credentials_utils.h>
#include <aws/common/uri.h>
#include <aws/http/connection_manager.h>
#include <aws/io/tls_channel_handler.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace shunt::s3::worker {
namespace {

// The variable that replaces this host, if one is set.
const char* VariableFor(std::string_view host) {
  const auto if_set = [](const char* name) { return Variable(name) != nullptr ? name : nullptr; };
  if (host == "169.254.169.254") return if_set("AWS_EC2_METADATA_SERVICE_ENDPOINT");
  if (!host.starts_with("sts.")) return nullptr;
  const char* const own = if_set("AWS_ENDPOINT_URL_STS");
  return own != nullptr ? own : if_set("AWS_ENDPOINT_URL");
}

aws_http_connection_manager* Connect(aws_allocator* allocator,
                                     const aws_http_connection_manager_options* usual) {
  const char* const name =
      VariableFor({reinterpret_cast<const char*>(usual->host.ptr), usual->host.len});
  if (name == nullptr) return aws_http_connection_manager_new(allocator, usual);
  aws_uri address{};
  const aws_byte_cursor text = aws_byte_cursor_from_c_str(Variable(name));
  const bool is_parsed = aws_uri_init_parse(&address, allocator, &text) == AWS_OP_SUCCESS;
  const bool has_tls = aws_byte_cursor_eq_c_str(&address.scheme, "https") &&
                       usual->tls_connection_options != nullptr;
  if (!is_parsed || (!has_tls && !aws_byte_cursor_eq_c_str(&address.scheme, "http")))
    Fail(name, "it must look like http://HOST:PORT, or for STS https://HOST");
  aws_http_connection_manager_options options = *usual;
  options.host = address.host_name;
  options.port = address.port != 0 ? address.port : has_tls ? 443 : 80;
  aws_tls_connection_options tls{};
  options.tls_connection_options = has_tls ? &tls : nullptr;
  if (has_tls) {
    aws_tls_connection_options_init_from_ctx(&tls, usual->tls_connection_options->ctx);
    aws_tls_connection_options_set_server_name(&tls, allocator, &options.host);
  }
  return aws_http_connection_manager_new(allocator, &options);
}

}  // namespace

const char* Variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr && *value != '\0' ? value : nullptr;
}

void Fail(const char* subject, const char* cause) {
  static_cast<void>(std::printf("error\n%s: %s\n", subject, cause));
  static_cast<void>(std::fflush(stdout));
  std::_Exit(1);
}

void ObeyEndpointVariables() {
  static aws_auth_http_system_vtable functions = *g_aws_credentials_provider_http_function_table;
  functions.aws_http_connection_manager_new = Connect;
  g_aws_credentials_provider_http_function_table = &functions;
}

}  // namespace shunt::s3::worker
