#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text/path.h"
#include "commands/web/url.h"
#include "toolkit/context.h"

namespace shunt::commands::web {

struct WgetArgs {
  enum class Verbosity : std::uint8_t { kQuiet, kBrief, kFull };

  bool has_body() const { return body || body_file; }
  std::string Method() const {
    return method.value_or(has_body() ? "POST" : is_spider ? "HEAD" : "GET");
  }
  // Where a URL is saved if nothing is in the way.
  std::string PathFor(const Url& url) const;
  std::string InFolder(const std::string& name) const {
    return folder.empty() ? name : JoinPath(folder, name);
  }

  std::vector<std::string> urls;
  std::vector<std::string> headers;
  std::optional<std::string> url_file;
  std::optional<std::string> document;
  std::optional<std::string> log_file;
  std::optional<std::string> method;
  std::optional<std::string> body;
  std::optional<std::string> body_file;
  std::optional<std::string> user;
  std::optional<std::string> referer;
  std::optional<std::string> authorities;
  std::optional<std::string> cookies_from;
  std::optional<std::string> cookies_to;
  std::string password;
  std::string user_agent = "Wget/1.21.3";
  std::string folder;
  std::uint64_t tries = 20;
  std::uint64_t most_redirects = 20;
  std::uint64_t rate = 0;
  double connect_seconds = 0;
  double silence_seconds = 900;
  double longest_pause = 10;
  Verbosity verbosity = Verbosity::kFull;
  bool shows_progress = false;
  bool shows_headers = false;
  bool is_spider = false;
  bool continues = false;
  bool keeps_existing = false;
  bool wants_only_newer = false;
  bool takes_suggested_name = false;
  bool keeps_error_pages = false;
  bool keeps_session_cookies = false;
  bool retries_refused = false;
  bool checks_certificates = true;
  bool awaits_challenge = true;
  bool wants_compression = false;
};

int RunWget(Context& ctx, const WgetArgs& args);

}  // namespace shunt::commands::web
