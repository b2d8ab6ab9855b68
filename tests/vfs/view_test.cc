#include <algorithm>
#include <random>

#include "base/io/reader.h"
#include "vfs/fixture.h"

namespace shunt {
namespace {

// RAM and disk must behave alike.
class EachMount : public VfsTest, public testing::WithParamInterface<const char*> {
 protected:
  const Files here_{view_, {.cwd = GetParam()}};
};

INSTANTIATE_TEST_SUITE_P(Vfs, EachMount, testing::Values("/", "/disk"));

TEST_P(EachMount, AppliesPermissionBitsEvenForAPrivilegedHost) {
  ASSERT_TRUE(here_.MakeDirectory("d"));
  ASSERT_TRUE(here_.WriteFile("d/f", "x"));
  EXPECT_EQ(here_.Stat("d/f")->mode, 0644U);

  ASSERT_TRUE(here_.SetAttributes("d/f", {.mode = 0}));
  EXPECT_EQ(CodeOf(here_.Open("d/f")), EACCES);
  EXPECT_EQ(CodeOf(here_.Open("d/f", kOpenWrite)), EACCES);
  ASSERT_TRUE(here_.SetAttributes("d", {.mode = 0500}));
  EXPECT_EQ(CodeOf(here_.RemoveFile("d/f")), EACCES);
  EXPECT_EQ(CodeOf(here_.MakeDirectory("d/e")), EACCES);
  ASSERT_TRUE(here_.SetAttributes("d", {.mode = 0600}));
  EXPECT_EQ(CodeOf(here_.Stat("d/f")), EACCES);
  ASSERT_TRUE(here_.SetAttributes("d", {.mode = 0300}));
  EXPECT_EQ(CodeOf(here_.List("d")), EACCES);
  ASSERT_TRUE(here_.SetAttributes("d", {.mode = 0700}));
}

TEST_P(EachMount, ResolvesDotDotAfterLinks) {
  ASSERT_TRUE(here_.MakeDirectories("a/b"));
  ASSERT_TRUE(here_.WriteFile("a/f", "found"));
  ASSERT_TRUE(here_.Symlink("a/b", "link"));
  ASSERT_TRUE(here_.Symlink("loop", "loop"));
  EXPECT_EQ(here_.ReadFile("link/../f"), "found");
  EXPECT_TRUE(here_.Stat("link", Follow::kNo)->is_symlink());
  EXPECT_TRUE(here_.Stat("link/", Follow::kNo)->is_directory());
  EXPECT_EQ(CodeOf(here_.Stat("loop")), ELOOP);
  EXPECT_EQ(CodeOf(here_.Stat("a/f/..")), ENOTDIR);
  EXPECT_EQ(CodeOf(here_.Stat("missing/../a")), ENOENT);
}

TEST_P(EachMount, KeepsAFileWhileItHasANameOrIsOpen) {
  ASSERT_TRUE(here_.WriteFile("a", "one"));
  ASSERT_TRUE(here_.Link("a", "b"));
  ASSERT_TRUE(here_.WriteFile("b", " two", kOpenAppend));
  EXPECT_EQ(here_.Stat("a")->links, 2U);
  const StreamPtr open = here_.Open("a").value();
  ASSERT_TRUE(here_.RemoveFile("a"));
  ASSERT_TRUE(here_.RemoveFile("b"));
  EXPECT_EQ(Reader(open).ReadAll(), "one two");
}

TEST_P(EachMount, RefusesRenamesThatLinuxRefuses) {
  ASSERT_TRUE(here_.MakeDirectories("full/inner"));
  ASSERT_TRUE(here_.MakeDirectory("empty"));
  ASSERT_TRUE(here_.WriteFile("file", ""));
  EXPECT_EQ(CodeOf(here_.Rename("full", "full/inner/x")), EINVAL);
  EXPECT_EQ(CodeOf(here_.Rename("empty", "full")), ENOTEMPTY);
  EXPECT_EQ(CodeOf(here_.Rename("file", "empty")), EISDIR);
  EXPECT_EQ(CodeOf(here_.Rename("empty", "file")), ENOTDIR);
  EXPECT_TRUE(here_.Rename("full", "empty"));
  EXPECT_TRUE(here_.IsDirectory("empty/inner"));
}

TEST_P(EachMount, AgreesWithAStringOnRandomWritesAndResizes) {
  std::mt19937 random(1);
  const StreamPtr file = here_.Open("f", kOpenWrite).value();
  std::string model;
  for (int turn = 0; turn < 200; ++turn) {
    const std::size_t offset = random() % 900'000;
    if (turn % 5 == 0) {
      ASSERT_TRUE(file->Resize(offset));
      model.resize(offset);
    } else {
      const std::string bytes(1 + (random() % (turn % 2 == 0 ? 300'000 : 10)), 'a' + (turn % 26));
      ASSERT_TRUE(file->Seek(offset, Stream::Whence::kStart));
      file->Write(bytes);
      model.resize(std::max(model.size(), offset + bytes.size()));
      model.replace(offset, bytes.size(), bytes);
    }
    ASSERT_TRUE(here_.ReadFile("f") == model) << "turn " << turn;
  }
}

TEST_F(VfsTest, AReadOnlyMountRefusesEveryChange) {
  ASSERT_TRUE(files_.WriteFile("/disk/f", "x"));
  ASSERT_TRUE(files_.MakeDirectory("/disk/d"));
  ASSERT_TRUE(files_.Symlink("/frozen/f", "/link"));
  const Files frozen(view_, {.cwd = "/frozen"});
  for (const Expected<void>& outcome :
       {frozen.WriteFile("f", ""), frozen.WriteFile("new", ""), frozen.WriteFile("/link", ""),
        frozen.MakeDirectory("new"), frozen.RemoveFile("f"), frozen.RemoveDirectory("d"),
        frozen.Rename("f", "new"), frozen.Link("f", "new"), frozen.Symlink("f", "new"),
        frozen.SetAttributes("f", {.mode = 0})}) {
    EXPECT_EQ(CodeOf(outcome), EROFS);
  }
  EXPECT_EQ(CodeOf(frozen.Link("f", "/disk/new")), EXDEV);
  EXPECT_EQ(frozen.ReadFile("f"), "x");
}

TEST_F(VfsTest, MountPointsStayPut) {
  ASSERT_TRUE(files_.WriteFile("/f", ""));
  EXPECT_EQ(CodeOf(files_.RemoveDirectory("/disk")), EBUSY);
  EXPECT_EQ(CodeOf(files_.Rename("/disk", "/other")), EBUSY);
  EXPECT_EQ(CodeOf(files_.Rename("/f", "/disk/f")), EXDEV);
}

TEST_F(VfsTest, RemovingFilesGivesAllTheirStorageBack) {
  const std::size_t before = storage_->used();
  ASSERT_TRUE(files_.MakeDirectory("/d"));
  ASSERT_TRUE(files_.WriteFile("/d/a", std::string(1 << 20, 'x')));
  ASSERT_TRUE(files_.Symlink("a", "/d/b"));
  EXPECT_GT(storage_->used(), before + (1 << 20));
  ASSERT_TRUE(files_.Rename("/d/b", "/d/a"));
  ASSERT_TRUE(files_.RemoveFile("/d/a"));
  ASSERT_TRUE(files_.RemoveDirectory("/d"));
  EXPECT_EQ(storage_->used(), before);
}

TEST_F(VfsTest, TheStorageLimitEndsTheLine) {
  EXPECT_THROW(files_.WriteFile("/big", std::string(kStorageLimit, 'x')), BudgetEnded);
  EXPECT_TRUE(budget_->ending().message.contains("storage"));
  EXPECT_LE(storage_->used(), kStorageLimit);
}

TEST_F(VfsTest, EmptyFilesCountAsStorage) {
  const auto fill = [&] {
    for (std::size_t i = 0; i < kStorageLimit / 100; ++i) files_.Open(std::to_string(i), kOpenNew);
  };
  EXPECT_THROW(fill(), BudgetEnded);
}

TEST_F(VfsTest, AForkOfRamIsIndependent) {
  constexpr int kFiles = 1500;
  for (int i = 0; i < kFiles; ++i) ASSERT_TRUE(files_.WriteFile(std::to_string(i), "old"));
  const MountTable mounts({{"/", MakeRamBackend(storage_, ram_->Tree())}});
  View view(mounts);
  const Files fork(view, {});
  for (int i = 0; i < kFiles; ++i) {
    const std::string name = std::to_string(i);
    ASSERT_TRUE(i % 3 == 0 ? files_.WriteFile(name, " here", kOpenAppend)
                           : files_.RemoveFile(name));
    ASSERT_TRUE(fork.WriteFile(name, " there", kOpenAppend));
  }
  for (int i = 0; i < kFiles; ++i) {
    const std::string name = std::to_string(i);
    ASSERT_EQ(files_.ReadFile(name).value_or("gone"), i % 3 == 0 ? "old here" : "gone");
    ASSERT_EQ(fork.ReadFile(name), "old there");
  }
}

}  // namespace
}  // namespace shunt
