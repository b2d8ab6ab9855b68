#include "vfs/rclone_servers.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/io/scratch_folder.h"
#include "base/processes/child.h"
#include "base/tasks/wait.h"
#include "vfs/mount_types.h"
#include "vfs/s3/s3.h"
#include "vfs/s3_server.h"

namespace shunt {
namespace {

BackendPtr Mount(const std::string& remote) {
  const MountType& type = *std::ranges::find(MountTypes(), "rclone", &MountType::name);
  return type
      .open({{"remote", remote}, {"program", SHUNT_RCLONE}, {"config_file", "/dev/null"}},
            {1, std::make_shared<DiskAccount>()})
      .value();
}

// `rclone serve`, on a folder of its own.
class FolderServer {
 public:
  explicit FolderServer(const std::string& protocol) {
    const int port = FreePort();
    std::vector<std::string> words{SHUNT_RCLONE,
                                   "serve",
                                   protocol,
                                   folder_.path(),
                                   fmt::format("--addr=127.0.0.1:{}", port),

                                   "--log-level=CRITICAL"};
    if (protocol == "sftp") words.emplace_back("--no-auth");
    child_ = Child::Start({words, {"HOME=" + folder_.path()}}).value();
    remote_ = protocol == "sftp" ? fmt::format(
                                       ":sftp,host=127.0.0.1,port={},user=test,ask_password=false,"
                                       "pass=AAAAAAAAAAAAAAAAAAAAAAA,shell_type=none:",
                                       port)
                                 : fmt::format(":webdav,url='http://127.0.0.1:{}':", port);
    // If it never answers, the tests say why.
    probe_ = Mount(remote_);
    for (const Deadline until = After(std::chrono::seconds(30));
         !probe_->List({}, "") && Clock::now() < until;)
      SleepUntil(After(std::chrono::milliseconds(50)));
  }

  std::string NewRemote() {
    const std::string name = std::to_string(++mounts_);
    probe_->MakeDirectory(name, 0755).value();
    return remote_ + name;
  }

 private:
  const ScratchFolder folder_ = ScratchFolder::Make("shunt-served").value();
  std::unique_ptr<Child> child_;
  std::string remote_;
  BackendPtr probe_;
  int mounts_ = 0;
};

}  // namespace

BackendPtr MountThroughRclone(const std::string& protocol) {
  setenv("no_proxy", "127.0.0.1", 1);  // NOLINT(concurrency-mt-unsafe)
  if (protocol != "s3") {
    static std::map<std::string, FolderServer> servers;
    return Mount(servers.try_emplace(protocol, protocol).first->second.NewRemote());
  }
  const Settings bucket = S3Server::Shared().NewMount();
  Settings whole = bucket;
  whole.erase("key_prefix");
  MakeS3Backend(whole).value()->MakeDirectory(TextOf(bucket, "key_prefix"), 0755).value();
  return Mount(
      fmt::format(":s3,provider=Minio,endpoint='{}',access_key_id={},secret_access_key={}:{}/{}",
                  TextOf(bucket, "endpoint_url"), TextOf(bucket, "aws_access_key_id"),
                  TextOf(bucket, "aws_secret_access_key"), TextOf(bucket, "bucket"),
                  TextOf(bucket, "key_prefix")));
}

}  // namespace shunt
