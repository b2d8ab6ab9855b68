#include "workspace/host/host_runtime.h"

#include "base/result.h"
#include "base/tasks/host_call.h"
#include "policy/catalog.h"
#include "workspace/session/file_access.h"

namespace shunt::workspace {
namespace {

// The host's thread uses it, also after the command has been left behind. So it has copies of the
// facts, and reaches `ctx` only through its call. No exception may pass through the host's code, so
// what would end the command is kept for later.
class HostInvocation final : public Invocation, private FileAccessAdapter {
 public:
  HostInvocation(Context& ctx, const runtime::Call& call, std::optional<std::string_view> line)
      : ctx_(ctx),
        process_{.argv = ctx.process.argv, .env = ctx.env, .cwd = ctx.process.cwd},
        line_(line),
        session_id_(call.session_id),
        agent_id_(call.agent_id) {}

  Expected<int> ServeBy(shunt::Runtime& host) {
    call_ = HostCall::Current();
    return host.Run(*this);
  }

  const std::vector<std::string>& argv() const override { return process_.argv; }
  std::optional<std::string_view> line() const override { return line_; }
  const std::string& cwd() const override { return process_.cwd; }
  std::map<std::string, std::string> env() const override {
    return {process_.env.given().begin(), process_.env.given().end()};
  }
  FileAccess& files() override { return *this; }
  std::string_view session_id() const override { return session_id_; }
  std::string_view agent_id() const override { return agent_id_; }

  std::string ReadStdin() override {
    std::string bytes;
    Try([&] { bytes = ctx_.in.Take().bytes; });
    return bytes;
  }
  bool WriteStdout(std::string_view bytes) override {
    return Try([&] { ctx_.process.fds[1].Write(bytes); });
  }
  bool WriteStderr(std::string_view bytes) override {
    return Try([&] { ctx_.WriteError(bytes); });
  }
  bool stopped() override { return !Try(CheckBudgetNow); }

  void RethrowIfStopped() {
    if (stop_) std::rethrow_exception(stop_);
    CheckBudgetNow();
  }

 private:
  bool Try(const std::function<void()>& step) {
    try {
      return !stop_ && call_->RunInCaller(step);
    } catch (...) {
      stop_ = std::current_exception();
      return false;
    }
  }

  Expected<void> Perform(std::string_view /*name*/, std::string_view /*path*/,
                         const Operation& operation) override {
    Expected<void> outcome = Fail(ECANCELED);
    Try([&] { outcome = operation(ctx_.files); });
    return outcome;
  }

  Context& ctx_;
  const Process process_;
  const std::optional<std::string> line_;
  const std::string session_id_;
  const std::string agent_id_;
  HostCall* call_ = nullptr;
  std::exception_ptr stop_;
};

class HostEvaluator final : public runtime::Evaluator {
 public:
  explicit HostEvaluator(std::shared_ptr<shunt::Evaluator> host) : host_(std::move(host)) {}

  Language language() const override { return host_->language(); }

  Expected<std::string> Evaluate(const ScriptSource& script, std::string_view inputs,
                                 const Files& /*files*/) override {
    return SHUNT_TRY(CallHost([host = host_, code = script.source, json = std::string(inputs)] {
      return host->Eval(code, json);
    }));
  }

 private:
  std::shared_ptr<shunt::Evaluator> host_;
};

class HostRuntime final : public runtime::Runtime {
 public:
  explicit HostRuntime(std::shared_ptr<shunt::Runtime> host) : host_(std::move(host)) {
    if (auto evaluator = std::dynamic_pointer_cast<shunt::Evaluator>(host_))
      evaluator_.emplace(std::move(evaluator));
  }

  std::vector<std::string> DefaultCaptures() const override { return {"@external"}; }
  int Run(Context& ctx, const runtime::Call& call) override {
    return Serve(ctx, call, std::nullopt);
  }
  int RunLine(Context& ctx, std::string_view line, const runtime::Call& call) override {
    return Serve(ctx, call, line);
  }
  Expected<std::string> Probe() override { return "is the host's own"; }
  runtime::Evaluator* evaluator() override { return evaluator_ ? &*evaluator_ : nullptr; }

 private:
  int Serve(Context& ctx, const runtime::Call& call, std::optional<std::string_view> line) {
    constexpr int kStatusBits = 0xff;
    const auto invocation = std::make_shared<HostInvocation>(ctx, call, line);
    const auto status = CallHost([host = host_, invocation] { return invocation->ServeBy(*host); });
    invocation->RethrowIfStopped();
    if (!status) throw runtime::Unreachable{status.error().Message()};
    if (!*status) throw runtime::Unreachable{status->error().message};
    return **status & kStatusBits;
  }

  std::shared_ptr<shunt::Runtime> host_;
  std::optional<HostEvaluator> evaluator_;
};

class HostCommands final : public shunt::Runtime {
 public:
  explicit HostCommands(std::map<std::string, HostCommand> commands)
      : commands_(std::move(commands)) {}

  Expected<int> Run(Invocation& invocation) override {
    const std::string name(policy::ProgramName(invocation.argv().front()));
    const auto found = commands_.find(name);
    if (found == commands_.end()) return Fail("it has no command '{}'", name);
    return found->second(invocation);
  }

 private:
  const std::map<std::string, HostCommand> commands_;
};

}  // namespace

std::shared_ptr<Runtime> ServeHostCommands(std::map<std::string, HostCommand> commands) {
  return std::make_shared<HostCommands>(std::move(commands));
}

std::shared_ptr<runtime::Runtime> AdaptHostRuntime(std::shared_ptr<Runtime> host) {
  return std::make_shared<HostRuntime>(std::move(host));
}

}  // namespace shunt::workspace
