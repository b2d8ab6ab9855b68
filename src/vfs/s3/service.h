#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "vfs/s3/credentials.h"
#include "vfs/s3/request.h"
#include "vfs/s3/xml.h"
#include "vfs/store/ranged_source.h"

namespace shunt::s3 {

// The server of one bucket. Thread-safe.
class Service final : public store::RangeServer {
 public:
  explicit Service(BucketSettings settings) : settings_(std::move(settings)) {}

  const BucketSettings& settings() const { return settings_; }

  // Sends a request, again while its failure may pass, and reads the whole answer. One that is no
  // success is an error: ENOENT for a missing key, EACCES, ESTALE for a failed condition, EPROTO
  // for another refusal, and EIO if the server gave no usable answer.
  Expected<HttpResponse> Call(const Request& request);
  // The same, for an answer in XML whose root is `root`. A 200 without it is a failure that may
  // pass.
  Expected<XmlElement> Ask(const Request& request, std::string_view root);
  // One attempt. On success, the connection holds the start of the body.
  Expected<std::unique_ptr<Connection>> Begin(const Request& request);

  // `path` is a key.
  Expected<store::ConnectionPtr> BeginRange(const std::string& path, const store::ObjectInfo& info,
                                            const std::string& range) override;
  void Release(store::ConnectionPtr connection) override;
  Expected<void> BackOff(const Error& error, int& failures) override;

 private:
  Expected<std::unique_ptr<Connection>> Connect();
  Expected<HttpResponse> CallOnce(const Request& request);
  Error Explain(const HttpResponse& response);

  const BucketSettings settings_;
  CredentialSource credentials_{settings_};
  std::atomic<bool> takes_conditions_{true};  // On writes.
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace shunt::s3
