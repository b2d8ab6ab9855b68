#include "vfs/s3_server.h"

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <stdexcept>

#include "base/io/unique_fd.h"
#include "base/tasks/wait.h"
#include "vfs/s3/s3.h"

namespace shunt {

int FreePort() {
  const UniqueFd probe(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(probe.get(), generic, size) != 0 || getsockname(probe.get(), generic, &size) != 0) {
    throw std::runtime_error("there is no free port");
  }
  return ntohs(address.sin_port);
}

S3Server& S3Server::Shared() {
  static S3Server server;
  return server;
}

S3Server::S3Server() : address_("127.0.0.1:" + std::to_string(FreePort())) {
  setenv("no_proxy", "127.0.0.1", 1);  // NOLINT(concurrency-mt-unsafe)
  std::string path = testing::TempDir() + "shunt-s3-XXXXXX";
  folder_ = mkdtemp(path.data());
  std::filesystem::create_directories(folder_ / "data/bucket");
  const std::string data = folder_ / "data";
  const std::string home = "HOME=" + folder_.string();
  const std::array<const char*, 7> argv{SHUNT_MINIO, "server",         "--quiet",
                                        "--address", address_.c_str(), data.c_str()};
  const std::array<const char*, 7> env{
      home.c_str(),        "MINIO_ROOT_USER=test-user", "MINIO_ROOT_PASSWORD=test-password",
      "MINIO_BROWSER=off", "MINIO_UPDATE=off",          "MINIO_CI_CD=on"};
  if (posix_spawn(&pid_, SHUNT_MINIO, nullptr, nullptr, const_cast<char**>(argv.data()),
                  const_cast<char**>(env.data())) != 0) {
    throw std::runtime_error("cannot start " SHUNT_MINIO ": run scripts/setup test");
  }
  // If it never answers, the tests say why.
  const BackendPtr bucket = MakeS3Backend(Config()).value();
  const Deadline until = After(std::chrono::minutes(1));
  while (!bucket->List({}, "") && Clock::now() < until)
    SleepUntil(After(std::chrono::milliseconds(100)));
}

S3Server::~S3Server() {
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
  std::filesystem::remove_all(folder_);
}

Settings S3Server::Config() const {
  return {{"bucket", "bucket"},
          {"region", "us-east-1"},
          {"endpoint_url", "http://" + address_},
          {"aws_access_key_id", "test-user"},
          {"aws_secret_access_key", "test-password"}};
}

Settings S3Server::NewMount() {
  Settings config = Config();
  config["key_prefix"] = std::to_string(++mounts_);
  return config;
}

}  // namespace shunt
