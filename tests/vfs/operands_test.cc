#include "vfs/operands.h"

#include <fmt/core.h>
#include <sys/inotify.h>

#include <array>
#include <fstream>

#include "base/io/reader.h"
#include "base/io/unique_fd.h"
#include "vfs/fixture.h"
#include "vfs/operands_ahead.h"
#include "vfs/refuses_sevens.h"

namespace shunt {
namespace {

TEST_F(VfsTest, OperandsAreAdmittedInOrderAndNoRefusedOneIsOpenedAhead) {
  std::vector<std::string> paths;
  const UniqueFd watcher(inotify_init1(IN_NONBLOCK));
  for (int number = 0; number < 200; ++number) {
    const std::filesystem::path file = host_ / "mounted" / std::to_string(number);
    std::ofstream(file) << number;
    if (number % 10 == 7) inotify_add_watch(watcher.get(), file.c_str(), IN_OPEN);
    paths.push_back(fmt::format("/disk/{}", number));
  }
  RefusesSevens gate;
  View view(mounts_, &gate);
  const Files files(view, {});
  Operands operands(files);
  const OperandsAhead ahead(operands, paths, OperandsAhead::Need::kContent);

  for (const std::string& path : paths) {
    const Expected<StreamPtr> file = operands.Open(path);
    ASSERT_EQ(CodeOf(file), path.ends_with('7') ? EACCES : 0) << path;
    EXPECT_TRUE(!file || "/disk/" + Reader(*file).ReadAll() == path) << path;
  }
  EXPECT_EQ(gate.asked, paths);
  std::array<char, 256> events{};
  EXPECT_EQ(read(watcher.get(), events.data(), events.size()), -1);
}

}  // namespace
}  // namespace shunt
