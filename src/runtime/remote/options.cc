#include "runtime/remote/options.h"

#include "base/text/nearest.h"
#include "base/text/path.h"

namespace shunt::runtime::remote {

std::vector<SettingKey> Options::KeysWith(std::vector<SettingKey> own) {
  own.insert(own.end(), {{"files"}, {"paths", SettingKey::Kind::kNames}});
  return own;
}

Expected<Options> Options::Read(const Settings& settings, const RuntimeSetup& setup,
                                bool can_mount) {
  const std::string files = FindSetting<std::string>(settings, "files").value_or("none");
  const std::vector<std::string> paths = ListOf(settings, "paths");
  if (files == "mount" && !can_mount)
    return Fail(
        "`files: mount` is only for the sandbox, and for docker with 'image'; use `files: sync`");
  if (files != "none" && files != "sync" && files != "mount")
    return Fail("unknown value '{}' for `files`{}", files,
                SuggestWord(files, {"none", "sync", "mount"}));
  if ((files == "sync") == paths.empty())
    return Fail("`files: sync` and `paths`, the folders to sync, only go together");

  Options options{.mounts_workspace = files == "mount", .workers = setup.workers};
  for (const std::string& written : paths) {
    std::string folder = NormalizePath("/", written);
    if (!IsAbsolute(written) || folder == "/")
      return Fail("paths: '{}' must be an absolute path below /", written);
    for (const std::string& other : options.synced_folders) {
      if (IsWithin(folder, other) || IsWithin(other, folder))
        return Fail("paths: '{}' and '{}' overlap", other, folder);
    }
    options.synced_folders.push_back(std::move(folder));
  }
  return options;
}

}  // namespace shunt::runtime::remote
