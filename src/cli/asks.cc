#include "cli/asks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "cli/host_io.h"
#include "cli/reports.h"
#include "cli/server_client.h"

namespace shunt::cli {
namespace {

using server::Json;

int ReportFailure(std::string_view message) {
  Complain(Printable(message));
  return 1;
}

std::string Describe(const Json& ask) {
  const auto text = [&](const char* key) { return Printable(ask.at(key).get<std::string>()); };
  std::string scripts;
  for (const Json& script : ask.at("scripts"))
    scripts +=
        FormatScript(script.at("path").get<std::string>(), script.at("text").get<std::string>());
  return fmt::format("{}  {}\n  {}\n  {} in {}{}{}\n{}", text("id"),
                     FormatWords(ask.at("words").get<std::vector<std::string>>()), text("reason"),
                     text(ask.at("agent_id") == "" ? "session_id" : "agent_id"),
                     text("workspace_id"), text("cwd").empty() ? "" : ", from " + text("cwd"),
                     ask.at("path").is_null() ? "" : ", on " + text("path"), scripts);
}

int List(const Json& asks, bool as_json) {
  std::string text;
  for (const Json& ask : asks) text += as_json ? server::Dump(ask) + '\n' : Describe(ask);
  return Print(text);
}

int Run(const Arguments& arguments, const std::string& url, const std::string& token) {
  const Expected<Json> asks = CallServer(url + "/v1/asks", token);
  if (!asks) return ReportFailure(asks.error().message);
  if (arguments.operands.empty()) return List(*asks, arguments.json);

  const std::string& id = arguments.operands.back();
  const auto ask =
      std::find_if(asks->begin(), asks->end(), [&](const Json& one) { return one.at("id") == id; });
  if (ask == asks->end()) return ReportFailure(fmt::format("no ask '{}' is pending", id));
  const char* const user = std::getenv("USER");
  const Expected<Json> answered =
      CallServer(fmt::format("{}/v1/workspaces/{}/asks/{}", url,
                             ask->at("workspace_id").get<std::string>(), id),
                 token,
                 Json{{"answer", arguments.operands.front()},
                      {"scope", arguments.for_session ? "session" : "once"},
                      {"by", user != nullptr ? Json(user) : Json()}});
  return answered ? 0 : ReportFailure(answered.error().message);
}

}  // namespace

int RunAsks(const Arguments& arguments) {
  const char* const token = std::getenv("SHUNT_TOKEN");
  if (token == nullptr) {
    Complain("set SHUNT_TOKEN to the operator's token");
    return kUsageError;
  }
  const char* const usual = std::getenv("SHUNT_URL");
  std::string url = arguments.url.value_or(
      usual != nullptr ? usual : fmt::format("http://127.0.0.1:{}", server::http::kDefaultPort));
  if (url.ends_with('/')) url.pop_back();
  try {
    return Run(arguments, url, token);
  } catch (const Json::exception&) {
    return ReportFailure(url + ": no shunt answers there");
  }
}

}  // namespace shunt::cli
