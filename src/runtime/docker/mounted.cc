#include "runtime/docker/mounted.h"

#include <algorithm>
#include <array>

#include "base/processes/unreachable.h"
#include "base/tasks/task.h"
#include "base/text/unicode.h"
#include "runtime/docker/host_mount.h"
#include "runtime/fuse/server.h"

namespace shunt::runtime::docker {
namespace {

constexpr std::array<std::string_view, 11> kImagesOwn{
    "bin", "dev", "etc", "lib", "lib32", "lib64", "libx32", "proc", "sbin", "sys", "usr"};

Binds PlanBinds(const Files& files, const std::string& source) {
  const Expected<std::vector<DirEntry>> entries = files.List("/");
  if (!entries) throw Unreachable{"cannot list /: " + entries.error().Message()};
  Binds binds{.source = source};
  for (const DirEntry& entry : *entries) {
    const bool is_plain = entry.type == FileType::kDirectory || entry.type == FileType::kRegular;
    if (is_plain && std::ranges::count(kImagesOwn, entry.name) == 0 && IsValidUtf8(entry.name) &&
        files.Access("/" + entry.name, Permission::kRead)) {
      binds.paths.push_back("/" + entry.name);
    }
  }
  return binds;
}

}  // namespace

void WithMountedContainer(const DockerOptions& options, const Files& files,
                          const std::function<void(const Container&)>& use) {
  std::optional<OwnContainer> own;
  TaskGroup server;  // It ends first: no process can die while it waits for the mount.
  {
    HostMount mount;
    server.Add([&files, device = mount.TakeDevice()]() mutable {
      try {
        fuse::Serve(std::move(device), files, {.reads_top_links = false});
      } catch (const Killed&) {
        // The command gets the same signal.
      }
    });
    own.emplace(options.host, options.image, options.network, PlanBinds(files, mount.path()));
  }
  use(own->container());
  own.reset();
  server.Join();
}

}  // namespace shunt::runtime::docker
