// What a mount of the user's own does beyond the contract of every backend.
#include <gtest/gtest.h>

#include <future>
#include <stdexcept>

#include "shunt/workspace.h"

namespace shunt {
namespace {

class Reports : public FileStore {
 public:
  Expected<std::string> Read(std::string_view path) override {
    if (path == "/throws") throw std::runtime_error("the database is gone");
    if (path == "/secret") return std::unexpected(Error{{}, EACCES});
    if (path == "/slow") release.get_future().wait();
    return "longer than Stat says\n";
  }

  Expected<FileStatus> Stat(std::string_view path) override {
    if (path == "/missing") return std::unexpected(Error{{}, ENOENT});
    return FileStatus{path == "/odd" ? FileStatus::Kind::kDirectory : FileStatus::Kind::kFile};
  }

  Expected<std::vector<std::string>> List(std::string_view path) override {
    if (path == "/odd") return std::vector<std::string>{"../today"};
    return std::vector<std::string>{"today", "missing", "odd"};
  }

  std::promise<void> release;
};

class FileStoreTest : public testing::Test {
 protected:
  const std::shared_ptr<Reports> reports_ = std::make_shared<Reports>();
  const Workspace workspace_ =
      Workspace::Create({.mounts = {{"/m", {.implementation = reports_}}}}).value();
};

TEST_F(FileStoreTest, IsReadOnlyByDefault) {
  EXPECT_EQ(workspace_.Run("ls -F /m; cat /m/today").out, "odd/\ntoday\nlonger than Stat says\n");
  for (const char* line : {"echo x >/m/today", "mkdir /m/missing", "rm /m/today"}) {
    const LineResult result = workspace_.Run(line);
    EXPECT_EQ(result.exit_code, 1) << line;
    EXPECT_TRUE(result.err.ends_with(": Read-only file system\n")) << result.err;
  }
}

TEST_F(FileStoreTest, ItsFailuresAreTheCommands) {
  EXPECT_EQ(workspace_.Run("cat /m/throws /m/secret /m/missing").err,
            "cat: /m/throws: the database is gone\n"
            "cat: /m/secret: Permission denied\n"
            "cat: /m/missing: No such file or directory\n");
  EXPECT_TRUE(workspace_.Run("ls /m/odd").err.contains("'../today', which is no file name"));
}

TEST_F(FileStoreTest, ALimitDoesNotWaitForIt) {
  EXPECT_EQ(workspace_.Run("timeout 0.05 cat /m/slow").exit_code, 124);
  reports_->release.set_value();
}

}  // namespace
}  // namespace shunt
