#pragma once

#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/processes/child.h"
#include "base/tasks/wait.h"
#include "vfs/store/ranged_source.h"

namespace shunt::rclone {

using Json = nlohmann::json;

struct RemoteSettings {
  std::string remote;
  std::string config_file;  // Or empty, for rclone's usual one.
  std::string program;
};

// What the daemon calls the mount's remote, so that no request or process list shows that.
inline constexpr const char* kRoot = "shuntmount:";

// The `rclone rcd` of one mount. It starts on first use, and again after it has died. Thread-safe.
class Daemon final : public store::RangeServer {
 public:
  explicit Daemon(RemoteSettings settings) : settings_(std::move(settings)) {}

  // Calls a method of rclone's remote control. What is missing is ENOENT.
  Expected<Json> Call(std::string_view method, const Json& arguments);
  // Gives each entry of a directory to `take` as it arrives, and holds no more than a page of text.
  Expected<void> List(const Json& arguments, const std::function<void(const Json&)>& take);

  Expected<store::ConnectionPtr> BeginRange(const std::string& path, const store::ObjectInfo& info,
                                            const std::string& range) override;
  // For a file whose size the store does not know.
  Expected<std::string> ReadWhole(const std::string& path);
  void Release(store::ConnectionPtr connection) override;
  Expected<void> BackOff(const Error& error, int& failures) override;

 private:
  Expected<void> Start();
  // On success, the connection holds the start of the body.
  Expected<store::ConnectionPtr> Send(http::HttpRequest request);
  Expected<http::HttpResponse> Exchange(http::HttpRequest request);
  Expected<void> Await(http::Connection& connection, std::size_t bytes);
  Expected<void> RequireSuccess(http::Connection& connection);
  Error Explain(const http::HttpResponse& response);

  const RemoteSettings settings_;
  TaskMutex running_;
  std::unique_ptr<Child> child_;
  UniqueFd socket_;  // The only way to it, since it has no name.
  std::string authorization_;
  std::mutex mutex_;
  std::vector<store::ConnectionPtr> idle_;
};

}  // namespace shunt::rclone
