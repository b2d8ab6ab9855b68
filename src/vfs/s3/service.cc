#include "vfs/s3/service.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/random_id.h"
#include "base/tasks/wait.h"
#include "base/text/text.h"

namespace shunt::s3 {
namespace {

constexpr std::size_t kMostIdle = 16;
// A page of a thousand of the longest keys, each encoded, is a fifth of this.
constexpr std::size_t kLargestAnswer = 16 << 20;
constexpr std::size_t kLongestExplanation = 300;
constexpr int kMayPass = ECONNRESET;

int CodeFor(int status, std::string_view name) {
  if (name == "RequestTimeout" || name == "OperationAborted") return kMayPass;
  switch (status) {
    case 401:
    case 403: return EACCES;
    case 404: return name.empty() || name == "NoSuchKey" ? ENOENT : EPROTO;
    case 412: return ESTALE;
    case 200:  // A copy, or the end of an upload, that failed after its headers were sent.
    case 408:
    case 429:
    case 500:
    case 502:
    case 503:
    case 504: return kMayPass;
    default: return EPROTO;
  }
}

void Blank(std::string& text, std::string_view secret) {
  if (secret.empty()) return;
  constexpr std::string_view kStandIn = "***";
  for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos;
       at += kStandIn.size()) {
    text.replace(at, secret.size(), kStandIn);
  }
}

}  // namespace

Error Service::Explain(const HttpResponse& response) const {
  const XmlElement error = ParseXml(response.body).value_or(XmlElement());
  const std::string name = error.Text("Code");
  const int code = CodeFor(response.status, name);
  if (code == ENOENT) return {.code = code};
  if (code == ESTALE) return {"The object changed in S3 while it was being read", code};
  std::string text = name.empty() ? fmt::format("HTTP status {}", response.status)
                                  : fmt::format("{}: {}", name, error.Text("Message"));
  for (const std::string* secret :
       {&settings_.session_token, &settings_.secret_key, &settings_.access_key}) {
    Blank(text, *secret);
  }
  text.resize(std::min(text.size(), kLongestExplanation));
  const std::string region = response.Header("x-amz-bucket-region");
  if (!region.empty() && region != settings_.region)
    text += fmt::format(" (the bucket's region is {})", region);
  if (code == EACCES && settings_.access_key.empty()) text += " (the mount has no credentials)";
  return {std::move(text), code};
}

Expected<std::unique_ptr<Connection>> Service::Connect() {
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    std::unique_ptr<Connection> connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }
  return Connection::Make(
      {.ca_bundle = settings_.ca_bundle,
       .aws_scope = settings_.access_key.empty() ? "" : settings_.region + ":s3",
       .aws_access_key = settings_.access_key,
       .aws_secret_key = settings_.secret_key});
}

void Service::Release(std::unique_ptr<Connection> connection) {
  const std::lock_guard lock(mutex_);
  if (idle_.size() < kMostIdle) idle_.push_back(std::move(connection));
}

Expected<std::unique_ptr<Connection>> Service::Begin(const Request& request) {
  std::unique_ptr<Connection> connection = SHUNT_TRY(Connect());
  connection->Start(SHUNT_TRY(Prepare(request, settings_)));
  SHUNT_TRY(connection->Receive(1));
  if (connection->response().ok()) return connection;
  SHUNT_TRY(connection->Receive(kLargestAnswer));
  Error error = Explain(connection->response());
  if (connection->response().complete) Release(std::move(connection));
  return std::unexpected(std::move(error));
}

Expected<HttpResponse> Service::CallOnce(const Request& request) {
  std::unique_ptr<Connection> connection = SHUNT_TRY(Begin(request));
  SHUNT_TRY(connection->Receive(kLargestAnswer));
  if (!connection->response().complete) return Fail(EIO, "The answer is too large");
  HttpResponse response = std::move(connection->response());
  Release(std::move(connection));
  if (request.method != "GET" && response.body.contains("<Error>"))
    return std::unexpected(Explain(response));
  return response;
}

Expected<void> Service::BackOff(const Error& error, int& failures) const {
  if (error.code == ENOENT || error.code == ESTALE) return std::unexpected(error);
  if (error.code != kMayPass) return Fail(error.code, "S3: " + error.Message());
  if (++failures >= settings_.attempts) {
    return Fail(EIO, fmt::format("S3: {} (after {} attempt{})", error.Message(), failures,
                                 failures == 1 ? "" : "s"));
  }
  // Between half and all of 0.2 s, 0.4 s and so on, so that clients do not return together.
  constexpr int kMostDoublings = 7;
  const double share = 0.5 + (ParseInteger<int>(RandomHex(1), 16).value_or(0) / 512.0);
  SleepUntil(After(std::chrono::milliseconds(100 << std::min(failures, kMostDoublings)) * share));
  return {};
}

Expected<HttpResponse> Service::Call(const Request& request) {
  for (int failures = 0;;) {
    Expected<HttpResponse> response = CallOnce(request);
    if (response) return response;
    SHUNT_TRY(BackOff(response.error(), failures));
  }
}

Expected<XmlElement> Service::Ask(const Request& request, std::string_view root) {
  XmlElement answer = SHUNT_TRY(ParseXml(SHUNT_TRY(Call(request)).body));
  if (answer.name != root) return Fail(EPROTO, "The server's answer is not that of S3");
  return answer;
}

}  // namespace shunt::s3
