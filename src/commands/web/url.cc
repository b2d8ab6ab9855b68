#include "commands/web/url.h"

#include "base/http/libcurl.h"
#include "base/text/text.h"

namespace shunt::commands::web {

std::optional<Url> Url::Parse(const std::string& text) {
  if (!kLibraries.Check()) return std::nullopt;
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(SHUNT_CURL(curl_url)(),
                                                        SHUNT_CURL(curl_url_cleanup));
  if (SHUNT_CURL(curl_url_set)(parsed.get(), CURLUPART_URL, text.c_str(),
                               CURLU_GUESS_SCHEME | CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK)
    return std::nullopt;
  const auto get = [&](CURLUPart part, unsigned flags = 0) {
    char* found = nullptr;
    SHUNT_CURL(curl_url_get)(parsed.get(), part, &found, flags);
    std::string copy = found != nullptr ? found : "";
    SHUNT_CURL(curl_free)(found);
    return copy;
  };
  return Url{get(CURLUPART_URL),
             get(CURLUPART_SCHEME),
             get(CURLUPART_HOST, CURLU_PUNYCODE),
             ParseInteger<std::uint16_t>(get(CURLUPART_PORT, CURLU_DEFAULT_PORT)).value_or(0),
             get(CURLUPART_PATH),
             get(CURLUPART_QUERY)};
}

std::string AddToQuery(std::string url, std::string_view text) {
  const std::string_view before(url.data(), std::min(url.find('#'), url.size()));
  const char* const joint = !before.contains('?')                            ? "?"
                            : before.ends_with('?') || before.ends_with('&') ? ""
                                                                             : "&";
  return url.insert(before.size(), std::string(joint).append(text));
}

}  // namespace shunt::commands::web
