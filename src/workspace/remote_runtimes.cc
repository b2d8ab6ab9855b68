#include "workspace/remote_runtimes.h"

#include "base/nearest.h"
#include "base/path.h"
#include "base/text.h"
#include "runtime/docker/docker.h"
#include "runtime/ssh/ssh.h"
#include "workspace/config_errors.h"

namespace shunt::workspace {
namespace {

std::string Get(const RemoteSettings& settings, const std::string& key,
                const std::string& fallback = {}) {
  const auto found = settings.find(key);
  return found == settings.end() || found->second.empty() ? fallback : found->second;
}

Expected<std::vector<std::string>> ReadFolders(std::string_view paths) {
  std::vector<std::string> folders;
  for (const std::string_view written : Split(paths, '\n')) {
    std::string folder = NormalizePath("/", written);
    if (!IsAbsolute(written) || folder == "/") {
      return Invalid("paths: '{}' must be an absolute path below /", written);
    }
    for (const std::string& other : folders) {
      if (IsWithin(folder, other) || IsWithin(other, folder)) {
        return Invalid("paths: '{}' and '{}' overlap", other, folder);
      }
    }
    folders.push_back(std::move(folder));
  }
  return folders;
}

Expected<runtime::remote::Options> ReadCommon(const RemoteSettings& settings,
                                              std::shared_ptr<Workers> workers) {
  const std::string files = Get(settings, "files", "none");
  const std::string paths = Get(settings, "paths");
  if (files == "mount" && Get(settings, "image").empty()) {
    return Invalid(
        "`files: mount` is only for the sandbox, and for docker with 'image'; use `files: sync`");
  }
  if (files != "none" && files != "sync" && files != "mount") {
    return Invalid("unknown value '{}' for `files`{}", files,
                   SuggestWord(files, {"none", "sync", "mount"}));
  }
  if ((files == "sync") == paths.empty()) {
    return Invalid("`files: sync` and `paths`, the folders to sync, only go together");
  }
  runtime::remote::Options common{.mounts_workspace = files == "mount",
                                  .workers = std::move(workers)};
  if (!paths.empty()) common.synced_folders = SHUNT_TRY(ReadFolders(paths));
  return common;
}

}  // namespace

Expected<void> CheckDockerSettings(const RemoteSettings& settings) {
  SHUNT_TRY(
      CheckSettings(settings, {}, {"container", "image", "network", "host", "files", "paths"}));
  const bool has_image = !Get(settings, "image").empty();
  if (has_image != Get(settings, "container").empty()) {
    return has_image ? Invalid("give 'container' or 'image', not both")
                     : Invalid("the key 'container' is missing, or else 'image'");
  }
  if (!has_image && settings.contains("network")) {
    return Invalid("'network' is only for a container that shunt starts from 'image'");
  }
  SHUNT_TRY(ReadCommon(settings, nullptr));
  return {};
}

Expected<void> CheckSshSettings(const RemoteSettings& settings) {
  SHUNT_TRY(CheckSettings(settings, {"host"}, {"config_file", "files", "paths"}));
  SHUNT_TRY(ReadCommon(settings, nullptr));
  return {};
}

Expected<std::shared_ptr<runtime::Runtime>> MakeDockerRuntime(const RemoteSettings& settings,
                                                              std::shared_ptr<Workers> workers) {
  SHUNT_TRY(CheckDockerSettings(settings));
  runtime::remote::Options common = SHUNT_TRY(ReadCommon(settings, std::move(workers)));
  return runtime::MakeDocker({.container = Get(settings, "container"),
                              .image = Get(settings, "image"),
                              .network = Get(settings, "network", "none"),
                              .mounts_workspace = Get(settings, "files") == "mount",
                              .host = Get(settings, "host")},
                             std::move(common));
}

Expected<std::shared_ptr<runtime::Runtime>> MakeSshRuntime(const RemoteSettings& settings,
                                                           std::shared_ptr<Workers> workers) {
  SHUNT_TRY(CheckSshSettings(settings));
  runtime::remote::Options common = SHUNT_TRY(ReadCommon(settings, std::move(workers)));
  return runtime::MakeSsh({Get(settings, "host"), Get(settings, "config_file")}, std::move(common));
}

}  // namespace shunt::workspace
