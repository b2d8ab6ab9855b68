#include "server/http/webhook.h"

#include "base/formats/libcrypto.h"
#include "base/http/connection.h"
#include "base/text/base_encoding.h"
#include "base/unix_time.h"
#include "server/http/tokens.h"

namespace shunt::server::http {
namespace {

constexpr std::chrono::seconds kPatience{10};

std::string CheckedUrl(const std::string& url) {
  if (url.starts_with("http://") || url.starts_with("https://")) return url;
  throw std::runtime_error("--webhook must start with http:// or https://");
}

std::string KeyFrom(std::string_view secret) {
  constexpr std::string_view kEncoded = "whsec_";
  if (secret.empty())
    throw std::runtime_error("--webhook needs SHUNT_WEBHOOK_SECRET or SHUNT_TOKEN to sign with");
  if (!secret.starts_with(kEncoded)) return std::string(secret);
  std::string key;
  if (kBase64.Decode(secret.substr(kEncoded.size()), key) && !key.empty()) return key;
  throw std::runtime_error("SHUNT_WEBHOOK_SECRET starts with whsec_, but no base64 follows");
}

std::string Sign(std::string_view key, std::string_view text) {
  return "v1," + EncodeBase64(HmacSha256(key, text));
}

// After 1, 2, 4 seconds and so on, up to about a quarter of an hour.
std::int64_t RetryTime(std::int64_t attempts) {
  return UnixMilliseconds() + (std::int64_t{1000} << std::min<std::int64_t>(attempts, 10));
}

}  // namespace

Webhook::Webhook(const Options& options, const Catalog& catalog, const Log& log)
    : url_(CheckedUrl(options.webhook.value_or(""))),
      key_(KeyFrom(options.webhook_secret)),
      catalog_(catalog),
      log_(log),
      sender_(std::chrono::milliseconds(250), std::bind_front(&Webhook::DeliverDue, this)) {}

void Webhook::DeliverDue(const std::stop_token& stop) const try {
  while (!stop.stop_requested()) {
    const std::optional<ListedAsk> ask =
        catalog_.TakeDelivery(UnixMilliseconds() + 2 * ToMilliseconds(kPatience.count()));
    if (!ask) return;
    const Expected<void> posted = Post(*ask, stop);
    catalog_.SetNextDelivery(*ask, posted ? 0 : RetryTime(ask->attempts - 1));
    if (posted) continue;
    log_.Warn(fmt::format("the webhook has not taken an ask of workspace '{}' (attempt {}): {}",
                          ask->workspace_id, ask->attempts, posted.error().Message()));
  }
} catch (const std::exception&) {
  // The store is down, which is reported elsewhere. The asks stay due.
}

Expected<void> Webhook::Post(const ListedAsk& ask, const std::stop_token& stop) const {
  const char* const trusted = std::getenv("SSL_CERT_FILE");
  const auto connection =
      SHUNT_TRY(shunt::http::Connection::Make({.ca_bundle = trusted != nullptr ? trusted : ""}));
  const std::string id = "msg_" + Sha256(ask.place).substr(0, 32);
  const std::string time = std::to_string(UnixMilliseconds() / 1000);
  const std::string body = R"({"type":"ask.raised","data":)" + ask.json + '}';
  connection->Start({"POST",
                     url_,
                     {{"content-type", "application/json"},
                      {"webhook-id", id},
                      {"webhook-timestamp", time},
                      {"webhook-signature", Sign(key_, fmt::format("{}.{}.{}", id, time, body))}},
                     body});
  const shunt::http::HttpResponse& response = connection->response();
  for (const Deadline until = After(kPatience); response.status == 0;) {
    if (stop.stop_requested() || Clock::now() >= until) return Fail("it has not answered");
    SHUNT_TRY(connection->Poll(After(std::chrono::milliseconds(100))));
  }
  if (response.ok()) return {};
  return Fail("it has answered {}", response.status);
}

}  // namespace shunt::server::http
