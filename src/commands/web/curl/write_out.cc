// curl -w.
#include <map>

#include "base/text/json_string.h"
#include "base/text/text.h"
#include "base/text/unicode.h"
#include "commands/web/curl/args.h"

namespace shunt::commands::web {
namespace {

struct Variable {
  std::string text;
  std::string json;
};
using Variables = std::map<std::string_view, Variable>;

Variable OfText(std::string_view text) {
  return {std::string(text), text.empty() ? "null" : JsonString(text)};
}
Variable OfNumber(std::int64_t number, int width = 1) {
  return {fmt::format("{:0{}}", number, width), std::to_string(number)};
}

Variables ListVariables(const Finished& finished) {
  using Subjects = std::initializer_list<std::pair<const char*, CURLINFO>>;
  const Transfer& transfer = finished.transfer;
  const http::CurlHandle& curl = transfer.curl();
  Variables all;
  for (const auto& [name, subject] : Subjects{{"content_type", CURLINFO_CONTENT_TYPE},
                                              {"method", CURLINFO_EFFECTIVE_METHOD},
                                              {"redirect_url", CURLINFO_REDIRECT_URL},
                                              {"referer", CURLINFO_REFERER},
                                              {"scheme", CURLINFO_SCHEME},
                                              {"url_effective", CURLINFO_EFFECTIVE_URL}}) {
    const char* const text = curl.Get<char*>(subject);
    all[name] = OfText(text != nullptr ? text : "");
  }
  for (const auto& [name, subject] : Subjects{{"num_connects", CURLINFO_NUM_CONNECTS},
                                              {"num_redirects", CURLINFO_REDIRECT_COUNT},
                                              {"size_header", CURLINFO_HEADER_SIZE},
                                              {"size_request", CURLINFO_REQUEST_SIZE},
                                              {"ssl_verify_result", CURLINFO_SSL_VERIFYRESULT}})
    all[name] = OfNumber(curl.Get<long>(subject));
  for (const auto& [name, subject] : Subjects{{"size_download", CURLINFO_SIZE_DOWNLOAD_T},
                                              {"size_upload", CURLINFO_SIZE_UPLOAD_T},
                                              {"speed_download", CURLINFO_SPEED_DOWNLOAD_T},
                                              {"speed_upload", CURLINFO_SPEED_UPLOAD_T}})
    all[name] = OfNumber(curl.Get<curl_off_t>(subject));
  for (const auto& [name, subject] : Subjects{{"time_appconnect", CURLINFO_APPCONNECT_TIME},
                                              {"time_connect", CURLINFO_CONNECT_TIME},
                                              {"time_namelookup", CURLINFO_NAMELOOKUP_TIME},
                                              {"time_pretransfer", CURLINFO_PRETRANSFER_TIME},
                                              {"time_redirect", CURLINFO_REDIRECT_TIME},
                                              {"time_starttransfer", CURLINFO_STARTTRANSFER_TIME},
                                              {"time_total", CURLINFO_TOTAL_TIME}}) {
    const std::string seconds = fmt::format("{:.6f}", curl.Get<double>(subject));
    all[name] = {seconds, seconds};
  }
  const long version = curl.Get<long>(CURLINFO_HTTP_VERSION);
  all["http_version"] = OfText(version == CURL_HTTP_VERSION_1_0   ? "1"
                               : version == CURL_HTTP_VERSION_1_1 ? "1.1"
                               : version == CURL_HTTP_VERSION_2_0 ? "2"
                                                                  : "0");
  all["http_code"] = all["response_code"] = OfNumber(transfer.status(), 3);
  all["http_connect"] = OfNumber(0, 3);
  all["errormsg"] = OfText(finished.outcome.message);
  all["exitcode"] = OfNumber(finished.outcome.code);
  all["filename_effective"] = OfText(finished.file);
  all["num_headers"] = OfNumber(std::ssize(transfer.headers()));
  all["remote_ip"] = OfText(transfer.peer());
  all["remote_port"] = OfNumber(transfer.connected_to().port);
  all["url"] = OfText(finished.url);
  all["urlnum"] = OfNumber(static_cast<std::int64_t>(finished.number));
  return all;
}

std::string AsJson(const Variables& variables) {
  std::string json = "{";
  for (const auto& [name, variable] : variables)
    json += fmt::format("\"{}\":{},", name, variable.json);
  return fmt::format("{}\"curl_version\":{}}}", json, JsonString(SHUNT_CURL(curl_version)()));
}

std::string HeadersAsJson(const Transfer& transfer) {
  std::vector<std::string> members;
  std::map<std::string_view, std::size_t> places;
  for (const auto& [name, value] : transfer.headers()) {
    const auto [place, is_new] = places.emplace(name, members.size());
    if (is_new) members.push_back(JsonString(name) + ":[");
    members[place->second].append(is_new ? "" : ",").append(JsonString(value));
  }
  return '{' + Join(members, "],\n") + (members.empty() ? "" : "]") + "\n}";
}

}  // namespace

void WriteOut(Context& ctx, std::string_view format, const Finished& finished) {
  constexpr std::string_view kHeader = "%header{";
  const Variables variables = ListVariables(finished);
  bool is_to_stderr = false;
  const auto print = [&](std::string_view text) {
    is_to_stderr ? ctx.WriteError(text) : ctx.out.Write(text);
  };
  while (!format.empty()) {
    CheckBudget();
    const bool is_header = format.starts_with(kHeader);
    const std::size_t end =
        is_header || format.starts_with("%{") ? format.find('}') : std::string_view::npos;
    if (end == std::string_view::npos) {
      const std::size_t escape = std::string_view("\\n\\r\\t%%").find(format.substr(0, 2));
      const bool is_escape =
          format.size() > 1 && escape != std::string_view::npos && escape % 2 == 0;
      print(is_escape ? std::string_view("\n\r\t%").substr(escape / 2, 1) : format.substr(0, 1));
      format.remove_prefix(is_escape ? 2 : 1);
      continue;
    }
    const std::string name = ToLower(format.substr(0, end).substr(format.find('{') + 1));
    format.remove_prefix(end + 1);
    if (is_header) {
      print(finished.transfer.Header(name));
    } else if (const auto found = variables.find(name); found != variables.end()) {
      print(found->second.text);
    } else if (name == "json" || name == "header_json") {
      print(name == "json" ? AsJson(variables) : HeadersAsJson(finished.transfer));
    } else if (name == "stdout" || name == "stderr") {
      is_to_stderr = name == "stderr";
    } else if (name != "onerror") {
      ctx.Warn("unknown --write-out variable: '{}'", name);
    } else if (finished.outcome.code == CURLE_OK) {
      return;
    }
  }
}

}  // namespace shunt::commands::web
