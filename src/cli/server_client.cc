#include "cli/server_client.h"

#include <curl/curl.h>
#include <dlfcn.h>

#include <memory>

// libcurl is loaded here, since linking it would double the time that the program takes to start.
#define CURL_FUNCTION(name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

namespace shunt::cli {
namespace {

std::size_t Collect(char* bytes, std::size_t /*one*/, std::size_t count, void* text) {
  static_cast<std::string*>(text)->append(bytes, count);
  return count;
}

}  // namespace

Expected<server::Json> CallServer(const std::string& url, const std::string& token,
                                  const std::optional<server::Json>& body) {
  void* const library = dlopen("libcurl.so.4", RTLD_NOW);
  if (library == nullptr) return std::unexpected(Error{dlerror()});
  const std::unique_ptr<CURL, void (*)(CURL*)> call(CURL_FUNCTION(curl_easy_init)(),
                                                    CURL_FUNCTION(curl_easy_cleanup));
  const auto set = [&](CURLoption option, auto value) {
    CURL_FUNCTION(curl_easy_setopt)(call.get(), option, value);
  };
  std::string received;
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROXY, "");  // The token goes to the server alone.
  set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
  set(CURLOPT_XOAUTH2_BEARER, token.c_str());
  set(CURLOPT_TIMEOUT, 30L);
  set(CURLOPT_WRITEFUNCTION, Collect);
  set(CURLOPT_WRITEDATA, &received);
  if (body) set(CURLOPT_COPYPOSTFIELDS, server::Dump(*body).c_str());
  if (const CURLcode code = CURL_FUNCTION(curl_easy_perform)(call.get()); code != CURLE_OK) {
    return std::unexpected(Error{url + ": " + CURL_FUNCTION(curl_easy_strerror)(code)});
  }
  long status = 0;
  CURL_FUNCTION(curl_easy_getinfo)(call.get(), CURLINFO_RESPONSE_CODE, &status);
  server::Json answer = server::Json::parse(received, nullptr, /*allow_exceptions=*/false);
  if (status == 200 && !answer.is_discarded()) return answer;
  const server::Json& detail = server::Member(answer, "detail");
  return std::unexpected(Error{
      url + ": " + (detail.is_string() ? detail.get<std::string>() : "no shunt answers there")});
}

}  // namespace shunt::cli
