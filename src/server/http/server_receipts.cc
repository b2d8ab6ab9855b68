#include "server/http/server_receipts.h"

#include "base/unix_time.h"

namespace shunt::server::http {

bool ReplayFromCatalog(const Request& request) {
  if (!request.keyed) return false;
  const std::optional<CatalogReceipt> earlier =
      request.service.store.catalog().FindReceipt(request.keyed->key);
  if (!earlier) return false;
  if (earlier->digest != request.keyed->digest) FailOnReusedKey();
  Json body = Json::parse(earlier->body);
  if (body.contains("token"))
    body["token"] = TokenMadeBy(request.exchange, body["id"].get<std::string>());
  request.exchange.AddHeader("Idempotent-Replayed", "true");
  request.Reply(body, static_cast<int>(earlier->status));
  return true;
}

void KeepResponseInCatalog(const Request& request) {
  if (!request.keyed) return;
  const auto keep = [&catalog = request.service.store.catalog(),
                     keyed = *request.keyed](const Response& response) {
    if (response.status / 100 != 2) return;
    Json body = Json::parse(response.body);
    if (body.contains("token")) body["token"] = nullptr;
    catalog.AddReceipt({keyed.key, keyed.digest, response.status, Dump(body)},
                       UnixMilliseconds() - kReceiptsLast.count());
  };
  request.exchange.BeforeReply(keep, /*wants_parts=*/false);
}

std::string TokenMadeBy(const Exchange& exchange, std::string_view id) {
  const std::string secret = exchange.Header("authorization").value_or("");
  const std::string key = exchange.Header("idempotency-key").value_or("");
  return NamedTokenText(id, Sha256(secret + Sha256(secret + '\n' + key)));
}

}  // namespace shunt::server::http
