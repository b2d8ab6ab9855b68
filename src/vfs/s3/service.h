#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "vfs/s3/request.h"
#include "vfs/s3/xml.h"

namespace shunt::s3 {

// The server of one bucket. Thread-safe.
class Service {
 public:
  explicit Service(BucketSettings settings) : settings_(std::move(settings)) {}

  const BucketSettings& settings() const { return settings_; }

  // Sends a request, again while its failure may pass, and reads the whole answer. One that is no
  // success is an error: ENOENT for a missing key, EACCES, ESTALE for a failed condition, EPROTO
  // for another refusal, and EIO if the server gave no usable answer.
  Expected<HttpResponse> Call(const Request& request);
  // The same, for an answer in XML whose root is `root`.
  Expected<XmlElement> Ask(const Request& request, std::string_view root);
  // One attempt. On success, the connection holds the start of the body.
  Expected<std::unique_ptr<Connection>> Begin(const Request& request);
  // Keeps a connection whose response is complete for another request.
  void Release(std::unique_ptr<Connection> connection);

  // Counts a failed attempt, and waits before the next. Fails if there should be none.
  Expected<void> BackOff(const Error& error, int& failures) const;

 private:
  Expected<std::unique_ptr<Connection>> Connect();
  Expected<HttpResponse> CallOnce(const Request& request);
  Error Explain(const HttpResponse& response) const;

  const BucketSettings settings_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace shunt::s3
