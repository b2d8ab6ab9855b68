// Policies, runtimes and hooks in code, through the public API alone.
#include <gtest/gtest.h>

#include <algorithm>
#include <future>
#include <stdexcept>
#include <thread>

#include "shunt/caller.h"
#include "shunt/workspace.h"

namespace shunt {
namespace {

using Words = std::vector<std::string>;

Workspace Make(WorkspaceConfig config) {
  config.mode = Mode::kExec;
  Expected<Workspace> workspace = Workspace::Create(std::move(config));
  if (!workspace) throw std::runtime_error(workspace.error().message);
  return *workspace;
}

// Prints its name, the line or its words, and its stdin.
class Echoer : public Runtime {
 public:
  explicit Echoer(std::string name) : name_(std::move(name)) {}

  Expected<int> Run(Invocation& call) override {
    if (call.argv().back() == "down") return std::unexpected(Error{"no route to it"});
    call.WriteStdout(name_ + ":" + std::string(call.line().value_or(call.argv().back())) + ":");
    for (std::string in = call.ReadStdin(); !in.empty(); in = call.ReadStdin())
      call.WriteStdout(in);
    if (const auto text = call.files().Read("/tmp/note")) call.WriteStdout(*text);
    return 0;
  }

 private:
  std::string name_;
};

RuntimeConfig Own(const std::string& name, Words captures) {
  return {.name = name,
          .captures = std::move(captures),
          .implementation = std::make_shared<Echoer>(name)};
}

Policy Answering(std::string name, std::optional<RouteOutcome> outcome) {
  return {std::move(name), [outcome = std::move(outcome)](const RouteContext&) { return outcome; }};
}

WorkspaceConfig TwoRuntimes() { return {.runtimes = {{Own("a", {"tool"}), Own("b", {"tool"})}}}; }

TEST(Routing, AFunctionPlacesTheLine) {
  WorkspaceConfig config = TwoRuntimes();
  config.route_policy = [](const RouteContext& ctx) -> std::optional<RouteOutcome> {
    if (ctx.line.contains("throw")) throw std::runtime_error("broken");
    if (ctx.line.contains("/prod")) return DenyResult{"blocked"};
    return ctx.line.contains("/jobs") ? std::optional(RouteResult{"b"}) : std::nullopt;
  };
  const Workspace workspace = Make(config);

  EXPECT_EQ(workspace.Run("echo in | tool /jobs").out, "b:/jobs:in\n");
  EXPECT_EQ(workspace.Run("tool /prod").err, "tool: policy denied: blocked\n");
  EXPECT_EQ(workspace.Run("tool throw").err, "shunt: routing error: route_policy: broken\n");
  EXPECT_EQ(workspace.Run("tool x").out, "a:x:");
}

TEST(Routing, DenyBeatsAskBeatsRoute) {
  WorkspaceConfig config = TwoRuntimes();
  config.policies = {Answering("router", Route{"b"}), Answering("asker", Ask{"sure?"})};
  EXPECT_EQ(Make(config).Explain("tool").outcome, Explanation::Outcome::kAsk);
  config.policies.push_back(Answering("denier", Deny{"no"}));
  EXPECT_EQ(Make(config).Run("tool").refusal.value().policy, "denier");
}

TEST(Routing, TwoRoutesMustAgree) {
  WorkspaceConfig config = TwoRuntimes();
  config.policies = {Answering("one", Route{"b"}), Answering("two", Route{"b"})};
  EXPECT_EQ(Make(config).Run("tool x").out, "b:x:");
  config.route_policy = Answering("", Route{"a"}).pre_execute;
  EXPECT_EQ(Make(config).Run("tool x").err,
            "tool: policy denied: route_policy routes the line to a, but one routes it to b\n");
  EXPECT_EQ(Make(config).Run("tool x", {.runtime = "b"}).out, "b:x:");
}

TEST(Routing, AnEntryTakesAFunction) {
  WorkspaceConfig config = TwoRuntimes();
  config.runtimes->front().script = [](const RouteContext& ctx) { return ctx.agent_id == "pat"; };
  const Workspace workspace = Make(config);

  EXPECT_EQ(workspace.Run("tool x").out, "b:x:");
  EXPECT_EQ(workspace.NewSession({.agent_id = "pat"})->Run("tool x").out, "a:x:");
}

TEST(Routing, AnOwnRuntimeMayBeUnreachable) {
  const LineResult result = Make(TwoRuntimes()).Run("tool down");

  EXPECT_EQ(result.exit_code, 125);
  EXPECT_EQ(result.err, "shunt: runtime a: no route to it\n");
  EXPECT_FALSE(result.refusal);
}

TEST(Routing, AnOwnEvaluatorRunsScripts) {
  class Judge final : public Echoer, public Evaluator {
   public:
    using Echoer::Echoer;
    Language language() const override { return Language::kPython; }
    Expected<std::string> Eval(const std::string& code, const std::string& inputs) override {
      return inputs.starts_with(R"({"ctx":{"line":"true")") ? code : "null";
    }
  };
  const Workspace workspace =
      Make({.runtimes = {{{.name = "judge", .implementation = std::make_shared<Judge>("")}}},
            .route_policy = ScriptSource{R"({"deny": "judged"})"}});

  EXPECT_EQ(workspace.Run("true").err, "true: policy denied: judged\n");
  EXPECT_EQ(workspace.Run("echo hi").out, "hi\n");
}

TEST(Routing, AContextRoundTrips) {
  const RouteContext ctx = Make({}).Explain("cd /tmp && cat \"a'é\" > b $(x)").ctx.value();

  EXPECT_EQ(RouteContext::FromJson(ctx.ToJson()).value(), ctx);
  EXPECT_FALSE(RouteContext::FromJson("{}"));
}

Policy Listener(Words& heard) {
  const auto note = [&heard](std::string text) {
    heard.push_back(std::move(text));
    return std::nullopt;
  };
  return {.pre_execute = [=](const RouteContext&) { return note("line"); },
          .pre_command =
              [=](const CommandContext& ctx) {
                EXPECT_EQ(CommandContext::FromJson(ctx.ToJson()).value(), ctx);
                return note(ctx.command + "@" + ctx.runtime);
              },
          .pre_ops =
              [=](const OpContext& ctx) {
                EXPECT_EQ(OpContext::FromJson(ctx.ToJson()).value(), ctx);
                return ctx.op == "stat" ? std::nullopt : note(ctx.op + " " + ctx.path);
              },
          .pre_session =
              [=](const SessionContext& ctx) {
                EXPECT_EQ(SessionContext::FromJson(ctx.ToJson()).value(), ctx);
                return note(ctx.name + "=" + ctx.value.value_or("(unset)"));
              }};
}

TEST(Hooks, AreCalledInOrderForNestedCommandsAndRuntimes) {
  Words heard;
  const Workspace workspace =
      Make({.runtimes = std::vector<RuntimeConfig>{{"monty"}}, .policies = {Listener(heard)}});

  workspace.Run(
      "x=$(echo 1); eval 'env cat /dev/null'; python3 -c 'open(\"/tmp/f\", \"w\")'; unset x");

  heard.erase(std::ranges::unique(heard).begin(), heard.end());
  EXPECT_EQ(heard, (Words{"line", "echo@workspace", "x=1", "eval@workspace", "env@workspace",
                          "cat@workspace", "read /dev/null", "python3@monty", "write /tmp/f",
                          "unset@workspace", "x=(unset)"}));
}

TEST(Hooks, AreNotAskedAfterARouteDenyOrASyntaxError) {
  Words heard;
  const Workspace workspace =
      Make({.route_policy = Answering("", Deny{"no"}).pre_execute, .policies = {Listener(heard)}});

  EXPECT_EQ(workspace.Run("x=1; cat /dev/null").exit_code, 126);
  EXPECT_EQ(workspace.Run("(").exit_code, 2);
  EXPECT_EQ(heard, Words());
}

TEST(Hooks, JudgeAWholeLineBeforeItsRuntimeSeesIt) {
  Words heard;
  const Policy guard{.pre_command = [](const CommandContext& ctx) {
    return ctx.command == "rm" ? std::optional<Objection>(Deny{"no"}) : std::nullopt;
  }};
  const Workspace workspace =
      Make({.runtimes = {{Own("box", {"*"})}}, .policies = {Listener(heard), guard}});

  EXPECT_EQ(workspace.Run("a | b").out, "box:a | b:");
  EXPECT_EQ(heard, (Words{"line", "a@box", "b@box", "read /tmp/note"}));
  EXPECT_EQ(workspace.Run("a; rm x").out, "");
  EXPECT_EQ(workspace.Run("$(a) x").exit_code, 126);
}

TEST(Hooks, OneThatThrowsRefuses) {
  const Policy broken{.pre_ops = [](const OpContext&) -> std::optional<Objection> {
    throw std::runtime_error("oops");
  }};
  const LineResult result = Make({.policies = {broken}}).Run("cat /dev/null");

  EXPECT_EQ(result.err, "cat: /dev/null: Permission denied\n");
  EXPECT_EQ(result.refusal.value().kind, Refusal::Kind::kFailed);
}

TEST(Hooks, ADeniedVariableKeepsItsValue) {
  const Policy fixed{.pre_session = [](const SessionContext& ctx) {
    return ctx.name == "TEAM" ? std::optional<Objection>(Deny{"fixed"}) : std::nullopt;
  }};
  const Workspace workspace = Make({.policies = {fixed}, .env = {{"TEAM", "core"}}});

  for (const char* line :
       {"TEAM=x", "export TEAM=x", "unset TEAM", "read TEAM <<< x", "((TEAM=1))",
        "declare -n r=TEAM; r=x", "for TEAM in x; do :; done", "TEAM=x env", "printf -v TEAM x"}) {
    EXPECT_TRUE(workspace.Run(line).refusal) << line;
    EXPECT_EQ(workspace.Run("echo $TEAM").out, "core\n") << line;
  }
}

WorkspaceConfig AsksBeforeRemoving() {
  return {.profiles = {{"p", {.ask = {{"sign-off", {"rm"}}, {"prod", {}, {"/tmp/prod"}}}}}},
          .profile = "p"};
}

std::string AskOf(const LineResult& result) { return result.refusal.value().ask_id; }

TEST(Asks, AnApprovalIsSpentOnce) {
  const Workspace workspace = Make(AsksBeforeRemoving());
  const char* const line = "echo start; rm -f x";
  const LineResult asked = workspace.Run(line);
  EXPECT_EQ(asked.out, "");
  EXPECT_EQ(AskOf(workspace.Run(line)), AskOf(asked));
  EXPECT_EQ(workspace.Asks().at(0).words, (Words{"rm", "-f", "x"}));

  ASSERT_TRUE(workspace.Answer(AskOf(asked), AskAnswer::kAllowOnce));
  EXPECT_FALSE(workspace.Answer(AskOf(asked), AskAnswer::kAllowOnce));
  EXPECT_EQ(workspace.Explain(line).outcome, Explanation::Outcome::kAllow);
  EXPECT_EQ(workspace.Run("false && rm -f x").exit_code, 1);
  EXPECT_EQ(workspace.Run(line).exit_code, 0);
  EXPECT_NE(AskOf(workspace.Run(line)), AskOf(asked));
}

TEST(Asks, AnApprovalIsBoundToSessionWordsAndDirectory) {
  const Workspace workspace = Make(AsksBeforeRemoving());
  ASSERT_TRUE(workspace.Answer(AskOf(workspace.Run("rm -f x")), AskAnswer::kAllowSession));

  EXPECT_EQ(workspace.Run("rm -f x; rm -f $(echo x)").exit_code, 0);
  EXPECT_EQ(workspace.Run("rm -f y").exit_code, 126);
  EXPECT_EQ(workspace.Run("rm -f x", {.cwd = "/tmp"}).exit_code, 126);
  EXPECT_EQ(workspace.NewSession()->Run("rm -f x").exit_code, 126);
}

TEST(Asks, APendingAskEndsTheLineAndADenialRefusesTheRetry) {
  const Workspace workspace = Make(AsksBeforeRemoving());
  const char* const line = "echo before; rm $(echo x) 2>/dev/null || echo after";
  const LineResult asked = workspace.Run(line);
  EXPECT_EQ(asked.out, "before\n");
  EXPECT_EQ(asked.err, "rm: requires approval: sign-off (ask " + AskOf(asked) + ")\n");

  ASSERT_TRUE(workspace.Answer(AskOf(asked), AskAnswer::kDeny));
  EXPECT_EQ(workspace.Run(line).refusal.value().kind, Refusal::Kind::kDeny);
}

TEST(Asks, TheCallbackAnswersInlineAndOnceForEachRun) {
  WorkspaceConfig config = AsksBeforeRemoving();
  Words asked;
  config.on_ask = [&](const PendingAsk& ask) {
    asked.push_back(ask.words.front() + ": " + ask.reason);
    return AskAnswer::kAllowOnce;
  };
  const Workspace workspace = Make(config);

  EXPECT_EQ(workspace.Run("mkdir -p /tmp/prod/a/b; rm -r /tmp/prod; rm -f x; rm -f x").exit_code,
            0);
  std::ranges::sort(asked);
  EXPECT_EQ(asked,
            (Words{"mkdir: prod", "rm: prod", "rm: sign-off", "rm: sign-off", "rm: sign-off"}));
  EXPECT_TRUE(workspace.Asks().empty());
}

TEST(Sessions, ProfilesDifferInOneWorkspace) {
  const Workspace workspace = Make({.profiles = {{"blind", {.hide_paths = {"/tmp/x"}}}}});
  const Session blind = workspace.NewSession({.profile = "blind"}).value();

  ASSERT_TRUE(workspace.default_session().files().Write("/tmp/x", "seen"));
  EXPECT_EQ(workspace.Run("cat /tmp/x").out, "seen");
  EXPECT_EQ(blind.Run("ls /tmp").out, "");
  EXPECT_EQ(blind.files().Read("/tmp/x").error().code, ENOENT);
  EXPECT_EQ(workspace.NewSession({.profile = "blnd"}).error().message,
            "unknown profile 'blnd'; did you mean 'blind'?");
}

TEST(Sessions, ACallsOptionsLastForThatLine) {
  const Workspace workspace = Make({});

  EXPECT_EQ(
      workspace.Run("cat; pwd; printenv A", {.input = "in\n", .cwd = "tmp", .env = {{"A", "1"}}})
          .out,
      "in\n/tmp\n1\n");
  EXPECT_EQ(workspace.Run("cat; pwd; echo ${A-unset}").out, "/\nunset\n");
  EXPECT_EQ(
      workspace.Run("echo so far; sleep 60", {.timeout = std::chrono::milliseconds(20)}).exit_code,
      124);
  EXPECT_EQ(workspace.Run("true", {.cwd = "/absent"}).err,
            "shunt: cwd: /absent: No such file or directory\n");
}

TEST(Sessions, AnotherThreadCancelsWhileFileCallsAndOtherSessionsGoOn) {
  const Workspace workspace = Make({});
  std::promise<void> started;
  const RunOptions signalling{.on_output = [&](OutputStream stream, std::string_view) {
    if (stream == OutputStream::kStdout) started.set_value();
    return true;
  }};
  auto spinning = std::async(std::launch::async, [&] {
    return workspace.Run("x=kept; echo; while :; do :; done", signalling);
  });
  started.get_future().wait();

  const CancelToken token;
  auto waiting =
      std::async(std::launch::async, [&] { return workspace.Run("x=lost", {.cancel = token}); });
  token.Cancel();
  EXPECT_EQ(waiting.get().exit_code, 130);
  EXPECT_TRUE(workspace.default_session().files().Write("/tmp/f", "parallel"));
  EXPECT_EQ(workspace.NewSession()->Run("cat /tmp/f").out, "parallel");

  workspace.default_session().Cancel();
  EXPECT_EQ(spinning.get().exit_code, 130);
  EXPECT_EQ(workspace.Run("echo $x").out, "kept\n");
}

TEST(Sessions, LinesTakeTurns) {
  const Workspace workspace = Make({});
  {
    std::vector<std::jthread> threads;
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([&] {
        for (int turn = 0; turn < 100; ++turn) workspace.Run("m=$n; n=$((m + 1))");
      });
    }
  }
  EXPECT_EQ(workspace.Run("echo $n").out, "400\n");
}

TEST(Sessions, StartedLinesCompleteInOrderAndAWaitingOneCanBeCancelled) {
  const Workspace workspace = Make({});
  const Session& session = workspace.default_session();
  const CancelToken first;
  const CancelToken second;
  std::promise<int> withdrawn;
  std::string seen;
  session.Start("sleep 600", {.cancel = first}, [&](const LineResult&) { seen += "slept\n"; });
  session.Start("x=ran", {.cancel = second},
                [&](const LineResult& result) { withdrawn.set_value(result.exit_code); });
  session.Start("echo [$x]", {}, [&](const LineResult& result) { seen += result.out; });

  second.Cancel();
  EXPECT_EQ(withdrawn.get_future().get(), 130);
  first.Cancel();
  session.Run("true");
  EXPECT_EQ(seen, "slept\n[]\n");
}

TEST(Sessions, ACommandThatIsLeftBehindReachesNothing) {
  const auto release = std::make_shared<std::promise<void>>();
  const auto wrote = std::make_shared<std::promise<bool>>();
  const HostCommand hang = [=](Invocation& call) {
    release->get_future().wait();
    wrote->set_value(call.WriteStdout(call.argv().back()) || call.files().Write("/late", "") ||
                     !CallerStopped());
    return 0;
  };
  {
    const Workspace workspace = Make({.commands = {{"hang", hang}}});
    EXPECT_EQ(workspace.Run("hang on", {.timeout = std::chrono::milliseconds(50)}).exit_code, 124);
  }
  release->set_value();
  EXPECT_FALSE(wrote->get_future().get());
}

TEST(Sessions, RefuseALineFromTheirOwnCallback) {
  const Workspace workspace = Make({});
  LineResult inner;
  workspace.Run("echo", {.on_output = [&](OutputStream, std::string_view) {
                  inner = workspace.Run("true");
                  return true;
                }});

  EXPECT_EQ(inner.err, "shunt: a session cannot run a line from its own callback\n");
}

TEST(Sessions, AJobsLateOutputComesWithTheNextResultAndClosingKillsIt) {
  const Workspace workspace = Make({});
  EXPECT_EQ(
      workspace
          .Run(
              "{ until [ -e /tmp/go ]; do sleep 0.01; done; echo late; > /tmp/done; sleep 600; } &")
          .out,
      "");
  FileAccess& files = workspace.default_session().files();
  ASSERT_TRUE(files.Write("/tmp/go", ""));
  while (!files.Stat("/tmp/done")) std::this_thread::yield();

  EXPECT_EQ(workspace.Run("echo now").out, "late\nnow\n");
  workspace.default_session().Close();
  EXPECT_EQ(workspace.Run("true").err, "shunt: the session is closed\n");
}

TEST(LongCallScope, PreparesOnceOnTheCallersThread) {
  const Workspace workspace = Make({});
  for (const char* line : {"sleep 0.01; sleep 0.01", "timeout 0.1 sh -c 'while :; do :; done'",
                           "for i in {1..3000000}; do :; done"}) {
    std::vector<std::thread::id> calls;
    const LongCallScope scope([&] { calls.push_back(std::this_thread::get_id()); });
    workspace.Run(line);
    EXPECT_EQ(calls, std::vector{std::this_thread::get_id()}) << line;
  }
}

TEST(History, KeepsTheLatestLinesWhetherOrNotItIsRead) {
  for (const int read_at : {-1, 500, 1500}) {
    const Workspace workspace = Make({});
    for (int n = 0; n < 2500; ++n)
      workspace.Run(n == read_at ? "history" : ": " + std::to_string(n));
    EXPECT_EQ(workspace.Run("history | sed -n '1p;1499p'").out, "    1  : 1001\n 1499  : 2499\n");
  }
}

TEST(Audit, ASinkThatThrowsFailsTheLine) {
  const LineResult result =
      Make({.audit = [](std::string_view) { throw std::runtime_error("full"); }}).Run("true");

  EXPECT_EQ(result.exit_code, 125);
  EXPECT_EQ(result.err, "shunt: the audit cannot be written, so the line does not run: full\n");
}

}  // namespace
}  // namespace shunt
