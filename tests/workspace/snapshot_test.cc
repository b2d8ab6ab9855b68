// Snapshots, forks and kept sessions within one process.
#include <gtest/gtest.h>
#include <unistd.h>

#include <future>

#include "shunt/workspace.h"

namespace shunt {
namespace {

TEST(Snapshots, RestoreFilesAndEverySession) {
  const Workspace workspace = Workspace::Create({}).value();
  const Session other = workspace.NewSession().value();
  workspace.Run("x=1; echo one > /tmp/f");
  other.Run("cd /tmp");
  const std::string name = workspace.Snapshot().value();
  const Session later = workspace.NewSession().value();
  workspace.Run("x=2; echo two > /tmp/f; sleep 600 &");
  other.Run("cd /");
  later.Run("y=kept");

  for (int time = 0; time < 2; ++time) {
    ASSERT_TRUE(workspace.Restore(name));
    EXPECT_EQ(workspace.Run("echo $x; jobs; cat /tmp/f; x=3; rm /tmp/f").out, "1\none\n");
  }
  EXPECT_EQ(other.cwd(), "/tmp");
  EXPECT_EQ(later.Run("echo $y").out, "kept\n");
}

TEST(Snapshots, RestoringCancelsARunningLine) {
  const Workspace workspace = Workspace::Create({}).value();
  const std::string name = workspace.Snapshot().value();
  std::promise<void> started;
  const RunOptions options{.on_output = [&](OutputStream stream, std::string_view) {
    EXPECT_FALSE(workspace.Snapshot());
    if (stream == OutputStream::kStdout) started.set_value();
    return true;
  }};
  auto sleeping =
      std::async(std::launch::async, [&] { return workspace.Run("echo; sleep 600", options); });
  started.get_future().wait();

  EXPECT_TRUE(workspace.Restore(name));
  EXPECT_EQ(sleeping.get().exit_code, 130);
}

TEST(Forks, AreIndependentAndKeepThePolicies) {
  const Workspace original =
      Workspace::Create({.profiles = {{"p", {.deny = {{"no", {"rm"}}}}}}}).value();
  const Session guarded = original.NewSession({.agent_id = "a", .profile = "p"}).value();
  guarded.Run("x=1; echo one > /tmp/f");

  const Workspace fork = original.Fork().value();
  const Session twin = fork.FindSession(guarded.id()).value();

  EXPECT_EQ(fork.Sessions(), original.Sessions());
  EXPECT_EQ(twin.agent_id(), "a");
  EXPECT_EQ(twin.Run("echo $x >> /tmp/f; x=2; cat /tmp/f").out, "one\n1\n");
  EXPECT_EQ(twin.Run("rm /tmp/f").exit_code, 126);
  EXPECT_EQ(guarded.Run("echo $x; cat /tmp/f").out, "1\none\n");
}

TEST(State, KeepsSessionsUntilTheyAreClosedAndAnswersUntilTheyAreSpent) {
  const WorkspaceConfig config{
      .profiles = {{"p", {.ask = {{"why", {"seq"}}}}}},
      .state = testing::TempDir() + "shunt-state-" + std::to_string(getpid())};
  std::string kept;
  std::string closed;
  {
    const Workspace workspace = Workspace::Create(config).value();
    const Session session = workspace.NewSession({.profile = "p"}).value();
    kept = session.id();
    session.Run("x=1");
    ASSERT_TRUE(
        workspace.Answer(session.Run("seq 1").refusal.value().ask_id, AskAnswer::kAllowOnce));
    ASSERT_TRUE(session.files().Write("/tmp/direct", "call"));
    const Session brief = workspace.NewSession().value();
    closed = brief.id();
    brief.Close();
    EXPECT_FALSE(Workspace::Create(config));
  }
  for (const char* expected : {"1\ncall", ""}) {
    const Workspace workspace = Workspace::Create(config).value();
    EXPECT_EQ(workspace.FindSession(closed).error().code, ENOENT);
    EXPECT_EQ(workspace.FindSession(kept).value().Run("seq $x; cat /tmp/direct").out, expected);
  }
  unlink(config.state.c_str());
}

}  // namespace
}  // namespace shunt
