// The types of mount and runtime: their keys, in code and in the docs.
#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "runtime/runtime_types.h"
#include "shunt/workspace.h"
#include "vfs/mount_types.h"

namespace shunt {
namespace {

void ExpectDocumented(std::string_view type, std::span<const SettingKey> keys) {
  std::ifstream page(fmt::format("{}/{}.md", SHUNT_DOCS, type));
  if (!page) page.open(SHUNT_DOCS "/workspace-file.md");
  std::stringstream text;
  text << page.rdbuf();
  for (const SettingKey& key : keys)
    EXPECT_TRUE(text.str().contains(fmt::format("`{}`", key.name))) << type << ": " << key.name;
}

TEST(Types, EachKeyIsOnItsPage) {
  for (const MountType& type : MountTypes()) ExpectDocumented(type.name, type.keys);
  for (const runtime::RuntimeType& type : runtime::RuntimeTypes())
    ExpectDocumented(type.name, type.keys);
}

std::string MistakeIn(const Settings& settings) {
  const auto made = Workspace::Create({.runtimes = {{{.name = "ssh", .config = settings}}}});
  return made ? "" : made.error().message;
}

TEST(Types, SettingsInCodeAreCheckedAgainstTheKeys) {
  const std::vector<std::string> paths{"/a", "/b\nc"};
  EXPECT_EQ(MistakeIn({{"host", "h"}, {"files", "sync"}, {"paths", paths}}), "");
  EXPECT_EQ(MistakeIn({{"host", "h"}, {"paths", "/a"}}),
            "runtime 'ssh': config key 'paths' takes a list");
  EXPECT_EQ(MistakeIn({}), "runtime 'ssh': config lacks the key 'host'");
  EXPECT_THAT(MistakeIn({{"hots", "h"}}), testing::HasSubstr("did you mean 'host'"));
}

}  // namespace
}  // namespace shunt
