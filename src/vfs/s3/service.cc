#include "vfs/s3/service.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/random_id.h"
#include "base/tasks/wait.h"
#include "base/text/text.h"

namespace shunt::s3 {
namespace {

constexpr std::size_t kMostIdle = 32;
// A page of a thousand of the longest keys, each encoded, is a fifth of this.
constexpr std::size_t kLargestAnswer = 16 << 20;
constexpr std::size_t kLongestExplanation = 300;
constexpr int kMayPass = ECONNRESET;

int CodeFor(int status, std::string_view name) {
  if (name == "RequestTimeout" || name == "OperationAborted") return kMayPass;
  if (name == "ConditionalRequestConflict") return ESTALE;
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

bool IsConditionalWrite(const Request& request) {
  return request.method != "GET" &&
         (request.headers.contains("if-match") || request.headers.contains("if-none-match"));
}

}  // namespace

Error Service::Explain(const HttpResponse& response) {
  const XmlElement error = ParseXml(response.body).value_or(XmlElement());
  const std::string name = error.Text("Code");
  const int code = CodeFor(response.status, name);
  if (code == ENOENT) return {.code = code};
  if (code == ESTALE) return store::FailOnRace().error();
  std::string text = name.empty() ? fmt::format("HTTP status {}", response.status)
                                  : fmt::format("{}: {}", name, error.Text("Message"));
  const auto [access_key, secret_key, token] = credentials_.Get().value_or(Credentials());
  for (const std::string& secret : {token, secret_key, access_key}) store::BlankOut(text, secret);
  text.resize(std::min(text.size(), kLongestExplanation));
  const std::string region = response.Header("x-amz-bucket-region");
  if (!region.empty() && region != settings_.region)
    text += fmt::format(" (the bucket's region is {})", region);
  if (code == EACCES && access_key.empty()) text += " (the mount has no credentials)";
  return {std::move(text), code};
}

Expected<std::unique_ptr<Connection>> Service::Connect() {
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    std::unique_ptr<Connection> connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }
  return Connection::Make({.ca_bundle = settings_.ca_bundle});
}

void Service::Release(std::unique_ptr<Connection> connection) {
  const std::lock_guard lock(mutex_);
  if (idle_.size() < kMostIdle) idle_.push_back(std::move(connection));
}

Expected<std::unique_ptr<Connection>> Service::Begin(const Request& request) {
  constexpr int kNotImplemented = 501;
  if (!takes_conditions_ && IsConditionalWrite(request)) {
    Request plain = request;
    for (const char* name : {"if-match", "if-none-match"}) plain.headers.erase(name);
    return Begin(plain);
  }
  std::unique_ptr<Connection> connection = SHUNT_TRY(Connect());
  connection->Start(SHUNT_TRY(Prepare(request, settings_, SHUNT_TRY(credentials_.Get()))));
  SHUNT_TRY(connection->Receive(1));
  if (connection->response().ok()) return connection;
  // Then only the look before the write guards it.
  if (connection->response().status == kNotImplemented && IsConditionalWrite(request)) {
    takes_conditions_ = false;
    return Begin(request);
  }
  SHUNT_TRY(connection->Receive(kLargestAnswer));
  Error error = Explain(connection->response());
  if (connection->response().complete) Release(std::move(connection));
  if (error.code == ENOENT && IsConditionalWrite(request)) return store::FailOnRace();
  return std::unexpected(std::move(error));
}

Expected<store::ConnectionPtr> Service::BeginRange(const std::string& path,
                                                   const store::ObjectInfo& info,
                                                   const std::string& range) {
  Request request{"GET", path, {}, {{"range", range}}};
  if (!info.version.empty()) request.headers["if-match"] = info.version;
  return Begin(request);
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

Expected<void> Service::BackOff(const Error& error, int& failures) {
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
  for (int failures = 0;;) {
    const Expected<HttpResponse> response = CallOnce(request);
    Expected<XmlElement> answer = ParseXml(response ? response->body : "");
    if (answer && answer->name == root) return answer;
    if (response && request.method == "GET")
      return Fail(EPROTO, "The server's answer is not that of S3");
    SHUNT_TRY(BackOff(
        response ? Error{"The answer does not confirm the change", kMayPass} : response.error(),
        failures));
  }
}

}  // namespace shunt::s3
