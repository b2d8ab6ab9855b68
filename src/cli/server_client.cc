#include "cli/server_client.h"

#include "base/http/connection.h"

namespace shunt::cli {

Expected<server::Json> CallServer(const std::string& url, const std::string& token,
                                  const std::optional<server::Json>& body) {
  if (token.find_first_of("\r\n") != std::string::npos) return Fail("the token holds a line break");
  // The token goes to the server alone.
  const char* const trusted = std::getenv("SSL_CERT_FILE");
  const auto connection = SHUNT_TRY(http::Connection::Make(
      {.ca_bundle = trusted != nullptr ? trusted : "", .ignores_proxies = true}));
  const std::string text = body ? server::Dump(*body) : "";
  connection->Start({body ? "POST" : "GET", url, {{"authorization", "Bearer " + token}}, text});
  SHUNT_TRY(Within(url, connection->Receive(SIZE_MAX, After(std::chrono::seconds(30)))));
  const http::HttpResponse& response = connection->response();
  server::Json answer = server::Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
  if (response.status == 200 && !answer.is_discarded()) return answer;
  const server::Json& detail = server::Member(answer, "detail");
  return Fail("{}: {}", url,
              detail.is_string() ? detail.get<std::string>() : "no shunt answers there");
}

}  // namespace shunt::cli
