#include <fmt/core.h>
#include <sys/inotify.h>

#include <array>
#include <filesystem>

#include "base/io/unique_fd.h"
#include "vfs/fixture.h"
#include "vfs/refuses_sevens.h"
#include "vfs/walk.h"

namespace shunt {
namespace {

TEST_F(VfsTest, ListingsAreAdmittedInOrderAndNoRefusedOneIsMadeAhead) {
  std::vector<std::string> listed{"/disk/t"};
  const UniqueFd watcher(inotify_init1(IN_NONBLOCK));
  for (int number = 100; number < 400; ++number) {
    const std::filesystem::path folder = host_ / "mounted/t" / std::to_string(number);
    std::filesystem::create_directories(folder / "inner");
    listed.push_back(fmt::format("/disk/t/{}", number));
    if (number % 10 == 7) inotify_add_watch(watcher.get(), folder.c_str(), IN_ACCESS);
    if (number % 10 != 7) listed.push_back(listed.back() + "/inner");
  }
  RefusesSevens gate;
  View view(mounts_, &gate);
  Walker walk(Files(view, {}), "/disk/t");
  walk.ListAhead();

  ASSERT_TRUE(walk.Next());
  gate.asked.clear();
  int refused = 0;
  while (walk.Next()) refused += walk.event() == Walker::Event::kUnreadable ? 1 : 0;
  EXPECT_EQ(refused, 30);
  EXPECT_EQ(gate.asked, listed);
  std::array<char, 256> events{};
  EXPECT_EQ(read(watcher.get(), events.data(), events.size()), -1);
}

}  // namespace
}  // namespace shunt
