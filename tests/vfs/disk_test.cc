#include <fcntl.h>
#include <sys/stat.h>

#include <cstdio>
#include <fstream>
#include <thread>

#include "vfs/fixture.h"

namespace shunt {
namespace {

namespace fs = std::filesystem;

class DiskTest : public VfsTest {
 protected:
  DiskTest() { std::ofstream(outside_ / "file") << "outside"; }

  // Every kind of operation, on what would be the outside file if `directory` led there.
  void TryEverything(const std::string& directory) const {
    const std::string file = directory + "/file";
    EXPECT_NE(files_.ReadFile(file).value_or(""), "outside") << file;
    files_.SetAttributes(file, {.mode = 0600, .modified = FileTime()});
    if (files_.Link(file, "/disk/linked")) {
      EXPECT_NE(files_.ReadFile("/disk/linked").value_or(""), "outside") << file;
      files_.RemoveFile("/disk/linked");
    }
    files_.WriteFile(file, "inside");
    files_.Rename(file, directory + "/renamed");
    files_.RemoveFile(file);
    files_.Symlink("file", directory + "/link");
    files_.MakeDirectory(directory + "/new");
  }

  void ExpectOutsideUntouched() const {
    std::string text;
    std::ifstream(outside_ / "file") >> text;
    EXPECT_EQ(text, "outside");
    EXPECT_GT(fs::last_write_time(outside_ / "file"),
              fs::last_write_time(host_) - std::chrono::hours(1));
    EXPECT_EQ(std::distance(fs::directory_iterator(outside_), {}), 1);
  }

  const fs::path mounted_ = host_ / "mounted";
  const fs::path outside_ = host_ / "outside";
};

TEST_F(DiskTest, DotDotAndLinksLeadIntoTheWorkspace) {
  fs::create_symlink("../outside", mounted_ / "relative");
  fs::create_symlink(outside_, mounted_ / "absolute");
  for (const char* way : {"/disk/../outside", "/disk/relative", "/disk/absolute"})
    TryEverything(way);
  ExpectOutsideUntouched();

  ASSERT_TRUE(files_.MakeDirectory("/outside"));
  ASSERT_TRUE(files_.WriteFile("/outside/file", "in RAM"));
  EXPECT_EQ(files_.ReadFile("/disk/relative/file"), "in RAM");
}

// What the backend sees if the host makes the link just after the view has resolved a path.
TEST_F(DiskTest, TheBackendFollowsNoLink) {
  fs::create_symlink(outside_, mounted_ / "d");
  fs::create_symlink(outside_ / "file", mounted_ / "f");
  for (const char* path : {"d/file", "f"}) {
    EXPECT_EQ(CodeOf(disk_->Open({}, path, kOpenRead)), ELOOP);
    EXPECT_EQ(CodeOf(disk_->Open({}, path, kOpenWrite)), ELOOP);
    EXPECT_FALSE(disk_->SetAttributes(path, {.mode = 0600, .modified = FileTime()}));
  }
  EXPECT_FALSE(disk_->List({}, "d"));
  EXPECT_FALSE(disk_->RemoveFile("d/file"));
  EXPECT_FALSE(disk_->Rename("d/file", "taken"));
  EXPECT_FALSE(disk_->MakeDirectory("d/new", 0777));
  ExpectOutsideUntouched();
}

TEST_F(DiskTest, StaysInsideWhileTheHostSwapsADirectoryForALink) {
  const fs::path directory = mounted_ / "d";
  const fs::path link = mounted_ / "l";
  fs::create_directory(directory);
  fs::create_symlink(outside_, link);
  {
    const std::jthread host([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        ASSERT_EQ(renameat2(AT_FDCWD, directory.c_str(), AT_FDCWD, link.c_str(), RENAME_EXCHANGE),
                  0);
      }
    });
    for (int turn = 0; turn < 1000; ++turn) TryEverything("/disk/d");
  }
  ExpectOutsideUntouched();
  EXPECT_TRUE(fs::exists((fs::is_symlink(link) ? directory : link) / "new"));
}

TEST_F(DiskTest, RefusesTheHostsPipesAndSetIdBits) {
  ASSERT_EQ(mkfifo((mounted_ / "pipe").c_str(), 0666), 0);
  EXPECT_EQ(CodeOf(files_.Open("/disk/pipe")), ENXIO);
  ASSERT_TRUE(files_.WriteFile("/disk/f", ""));
  EXPECT_EQ(CodeOf(files_.SetAttributes("/disk/f", {.mode = 04755})), EPERM);
}

}  // namespace
}  // namespace shunt
