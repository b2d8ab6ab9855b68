// What commands may count on, whichever backend holds the files.
#include <set>

#include "base/io/reader.h"
#include "base/text/path.h"
#include "vfs/fixture.h"
#include "vfs/memory_store.h"
#include "vfs/overlay/overlay.h"
#include "vfs/rclone_servers.h"
#include "vfs/s3/s3.h"
#include "vfs/s3_server.h"
#include "workspace/host/host_store.h"

namespace shunt {
namespace {

constexpr OpenMode kOpenUpdate{.read = true, .write = true};

// No stretch of it is like another.
std::string Numbers(std::size_t size) {
  std::string text;
  for (int i = 0; text.size() < size; ++i) text.append(std::to_string(i)).append(90, ' ');
  return text.substr(0, size);
}

class ContractTest : public VfsTest, public testing::WithParamInterface<std::string> {
 protected:
  BackendPtr MakeBackend() const {
    const auto storage = std::make_shared<StorageAccount>(SIZE_MAX);
    if (GetParam() == "ram") return MakeRamBackend(storage);
    if (GetParam() == "disk") return disk_;
    if (GetParam() == "overlay") return std::make_shared<Overlay>(disk_, storage, OverlayTrees());
    if (GetParam() == "s3") return MakeS3Backend(S3Server::Shared().NewMount()).value();
    if (GetParam().starts_with("rclone_")) return MountThroughRclone(GetParam().substr(7));
    return workspace::AdaptHostStore(std::make_shared<MemoryStore>(), 1);
  }

  static bool HasInodes() {
    return GetParam() == "ram" || GetParam() == "disk" || GetParam() == "overlay";
  }

  // With a slash after each directory.
  std::string Names(std::string_view directory) const {
    std::string names;
    const std::vector<DirEntry> entries = fs_.List(directory).value();
    for (const DirEntry& entry : entries) {
      names +=
          (names.empty() ? "" : " ") + entry.name + (entry.type == FileType::kDirectory ? "/" : "");
    }
    return names;
  }

  void Put(const std::string& path, std::string_view content) const {
    ASSERT_EQ(CodeOf(fs_.MakeDirectories(DirName(path))), 0) << path;
    ASSERT_EQ(CodeOf(fs_.WriteFile(path, content)), 0) << path;
  }

  const MountTable table_{{{"/", MakeBackend()}}};
  View mounted_{table_};
  const Files fs_{mounted_, {}};
};

TEST_P(ContractTest, ReadsWhatWasWritten) {
  EXPECT_EQ(Names("/"), "");
  for (const std::string& content :
       {std::string("a longer text"), std::string("\0\xff\r\n", 4), std::string()}) {
    Put("file", content);
    EXPECT_EQ(fs_.ReadFile("file"), content);
    EXPECT_EQ(fs_.Stat("file")->size, content.size());
    EXPECT_TRUE(fs_.Stat("file")->is_regular());
  }
}

TEST_P(ContractTest, AppendsOverwritesAndResizes) {
  ASSERT_TRUE(fs_.WriteFile("file", "abc", kOpenAppend));
  ASSERT_TRUE(fs_.WriteFile("file", "def", kOpenAppend));
  ASSERT_TRUE(fs_.WriteFile("file", "X", kOpenUpdate));
  EXPECT_EQ(fs_.ReadFile("file"), "Xbcdef");

  StreamPtr file = fs_.Open("file", kOpenUpdate).value();
  ASSERT_TRUE(file->Resize(2));
  ASSERT_TRUE(file->Seek(4, Stream::Whence::kStart));
  file->Write("Y");
  ASSERT_TRUE(file->Resize(6));
  ASSERT_TRUE(file->Seek(0, Stream::Whence::kStart));
  const std::string expected("Xb\0\0Y\0", 6);
  EXPECT_EQ(Reader(file).ReadAll(), expected);
  ASSERT_TRUE(std::exchange(file, nullptr)->Commit());
  EXPECT_EQ(fs_.ReadFile("file"), expected);
}

TEST_P(ContractTest, HoldsALargeFile) {
  std::string content = Numbers(17 << 20);
  StreamPtr file = fs_.Open("large", kOpenWrite).value();
  for (const std::string_view part :
       {std::string_view(content), std::string_view("after a commit")}) {
    file->Write(part);
    ASSERT_TRUE(file->Commit());
  }
  file.reset();
  ASSERT_TRUE(fs_.WriteFile("large", "start", kOpenUpdate));
  content.replace(0, 5, "start").append("after a commit");
  EXPECT_TRUE(fs_.ReadFile("large") == content);

  file = fs_.Open("large").value();
  for (const std::size_t offset :
       {content.size() - 5, std::size_t{100}, std::size_t{(8 << 20) - 50}}) {
    ASSERT_TRUE(file->Seek(static_cast<std::int64_t>(offset), Stream::Whence::kStart));
    EXPECT_EQ(Reader(file).NextBytes(200), content.substr(offset, 200));
  }
}

TEST_P(ContractTest, ShowsAFileWhileItIsWrittenAndLetsWritersShareIt) {
  ASSERT_TRUE(fs_.MakeDirectory("dir"));
  StreamPtr first = fs_.Open("dir/log", kOpenAppend).value();
  first->Write("1");
  EXPECT_EQ(Names("dir"), "log");
  EXPECT_EQ(fs_.ReadFile("dir/log"), "1");
  EXPECT_EQ(CodeOf(fs_.Open("dir/log", kOpenNew)), EEXIST);
  EXPECT_EQ(CodeOf(fs_.RemoveDirectory("dir")), ENOTEMPTY);
  ASSERT_TRUE(fs_.WriteFile("dir/log", "2", kOpenAppend));
  first->Write("3");
  ASSERT_TRUE(std::exchange(first, nullptr)->Commit());
  EXPECT_EQ(fs_.ReadFile("dir/log"), "123");
}

TEST_P(ContractTest, AWriterFollowsARenameAndARemoval) {
  const StreamPtr moved = fs_.Open("old", kOpenWrite).value();
  const StreamPtr removed = fs_.Open("gone", kOpenWrite).value();
  moved->Write("a");
  ASSERT_TRUE(fs_.Rename("old", "new"));
  ASSERT_TRUE(fs_.RemoveFile("gone"));
  for (const StreamPtr& file : {moved, removed}) {
    file->Write("b");
    ASSERT_TRUE(file->Commit());
  }
  EXPECT_EQ(Names("/"), "new");
  EXPECT_EQ(fs_.ReadFile("new"), "ab");
}

TEST_P(ContractTest, ListsInByteOrderAndKeepsOddNames) {
  std::set<std::string> names{"B",    "a",    "a b",  "a+b", "a%20b", "a&<b>", "a?b#c=d",
                              "a'\"", "a\tb", "a\nb", ".x",  "~",     "é",     "日本"};
  if (GetParam().starts_with("rclone")) {
    for (const char* name : {"a\tb", "a\nb"}) {
      EXPECT_EQ(CodeOf(fs_.MakeDirectory(name)), EILSEQ);
      names.erase(name);
    }
  }
  std::string expected;
  for (const std::string& name : names) {
    Put(name + "/" + name, name);
    expected += (expected.empty() ? "" : " ") + name + "/";
  }
  EXPECT_EQ(Names("/"), expected);
  for (const std::string& name : names) {
    EXPECT_EQ(Names(name), name);
    ASSERT_TRUE(fs_.Rename(name + "/" + name, name + "/moved")) << name;
    EXPECT_EQ(fs_.ReadFile(name + "/moved"), name);
  }
}

TEST_P(ContractTest, ADirectoryOutlastsItsFiles) {
  Put("a/b/file", "x");
  ASSERT_TRUE(fs_.RemoveFile("a/b/file"));
  EXPECT_EQ(Names("a"), "b/");
  EXPECT_EQ(Names("a/b"), "");
  ASSERT_TRUE(fs_.RemoveDirectory("a/b"));
  ASSERT_TRUE(fs_.RemoveDirectory("a"));
  EXPECT_EQ(Names("/"), "");
}

TEST_P(ContractTest, RenamesFilesAndTrees) {
  Put("tree/sub/file", "new");
  Put("tree/other", "old");
  ASSERT_TRUE(fs_.MakeDirectory("tree/empty"));
  ASSERT_TRUE(fs_.MakeDirectory("target"));
  ASSERT_TRUE(fs_.Rename("tree", "target"));
  ASSERT_TRUE(fs_.Rename("target/sub/file", "target/other"));
  EXPECT_EQ(Names("/"), "target/");
  EXPECT_EQ(Names("target"), "empty/ other sub/");
  EXPECT_EQ(Names("target/sub"), "");
  EXPECT_EQ(fs_.ReadFile("target/other"), "new");
}

TEST_P(ContractTest, FailsAsLinuxDoes) {
  Put("file", "x");
  Put("full/file", "x");
  ASSERT_TRUE(fs_.MakeDirectory("empty"));
  EXPECT_EQ(CodeOf(fs_.Open("missing")), ENOENT);
  EXPECT_EQ(CodeOf(fs_.Open("missing", kOpenUpdate)), ENOENT);
  EXPECT_EQ(CodeOf(fs_.Open("missing/file", kOpenWrite)), ENOENT);
  EXPECT_EQ(CodeOf(fs_.Open("file/below", kOpenWrite)), ENOTDIR);
  EXPECT_EQ(CodeOf(fs_.Open("file", kOpenNew)), EEXIST);
  EXPECT_EQ(CodeOf(fs_.Open("full", kOpenWrite)), EISDIR);
  EXPECT_EQ(CodeOf(fs_.ReadFile("full")), EISDIR);
  EXPECT_EQ(CodeOf(fs_.List("file")), ENOTDIR);
  EXPECT_EQ(CodeOf(fs_.ReadLink("file")), EINVAL);
  EXPECT_EQ(CodeOf(fs_.MakeDirectory("file")), EEXIST);
  EXPECT_EQ(CodeOf(fs_.RemoveFile("missing")), ENOENT);
  EXPECT_EQ(CodeOf(fs_.RemoveFile("empty")), EISDIR);
  EXPECT_EQ(CodeOf(fs_.RemoveDirectory("file")), ENOTDIR);
  EXPECT_EQ(CodeOf(fs_.RemoveDirectory("full")), ENOTEMPTY);
  EXPECT_EQ(CodeOf(fs_.Rename("file", "empty")), EISDIR);
  EXPECT_EQ(CodeOf(fs_.Rename("empty", "file")), ENOTDIR);
  EXPECT_EQ(CodeOf(fs_.Rename("empty", "full")), ENOTEMPTY);
  EXPECT_EQ(Names("/"), "empty/ file full/");
}

TEST_P(ContractTest, TellsFilesApart) {
  Put("one", "x");
  Put("two", "x");
  EXPECT_TRUE(fs_.Stat("one")->IsSameFile(fs_.Open("./one").value()->Info()));
  EXPECT_FALSE(fs_.Stat("one")->IsSameFile(*fs_.Stat("two")));
}

TEST_P(ContractTest, KeepsLinksModesAndTimesOrRefusesThem) {
  Put("file", "x");
  EXPECT_TRUE(fs_.SetAttributes("file", {.mode = 0644, .modified = FileTime::Now()}));
  const int code = HasInodes() ? 0 : EOPNOTSUPP;
  EXPECT_EQ(CodeOf(fs_.Symlink("file", "soft")), code);
  EXPECT_EQ(CodeOf(fs_.Link("file", "hard")), code);
  EXPECT_EQ(CodeOf(fs_.SetAttributes("file", {.mode = 0600})), code);
  EXPECT_EQ(CodeOf(fs_.SetAttributes("file", {.modified = FileTime{1000}})), code);
  EXPECT_EQ(Names("/"), HasInodes() ? "file hard soft" : "file");
  const FileInfo info = fs_.Stat(HasInodes() ? "soft" : "file").value();
  EXPECT_EQ(info.mode, HasInodes() ? 0600U : 0644U);
  EXPECT_EQ(info.modified.seconds == 1000, HasInodes());
  EXPECT_EQ(fs_.ReadFile(HasInodes() ? "hard" : "file"), "x");
}

INSTANTIATE_TEST_SUITE_P(Backends, ContractTest,
                         testing::Values("ram", "disk", "overlay", "s3", "own", "rclone_sftp",
                                         "rclone_webdav", "rclone_s3"),
                         [](const auto& backend) { return backend.param; });

}  // namespace
}  // namespace shunt
