#include "workspace/host_runtime.h"

#include "policy/answer.h"
#include "policy/catalog.h"
#include "workspace/config_errors.h"
#include "workspace/file_access.h"
#include "workspace/host_call.h"
#include "workspace/line_dispatcher.h"

namespace shunt::workspace {
namespace {

// No exception may pass through the host's code, so what would end the command waits here.
class HostInvocation final : public Invocation, private FileAccessAdapter {
 public:
  HostInvocation(Context& ctx, std::optional<std::string_view> line) : ctx_(ctx), line_(line) {}

  const std::vector<std::string>& argv() const override { return ctx_.process.argv; }
  std::optional<std::string_view> line() const override { return line_; }
  const std::string& cwd() const override { return ctx_.process.cwd; }
  std::map<std::string, std::string> env() const override {
    return {ctx_.env.variables().begin(), ctx_.env.variables().end()};
  }
  FileAccess& files() override { return *this; }
  std::string_view session_id() const override { return identity().session_id; }
  std::string_view agent_id() const override { return identity().agent_id; }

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
    if (stopped()) std::rethrow_exception(stop_);
  }

 private:
  const policy::Identity& identity() const {
    static const policy::Identity kNobody;
    auto* dispatcher = dynamic_cast<LineDispatcher*>(&ctx_.launcher);
    return dispatcher != nullptr ? dispatcher->admission().identity() : kNobody;
  }

  template <typename Step>
  bool Try(Step step) {
    try {
      if (!stop_) step();
    } catch (...) {
      stop_ = std::current_exception();
    }
    return !stop_;
  }

  Result<void> Perform(std::string_view /*name*/, std::string_view /*path*/,
                       const Operation& operation) override {
    Result<void> outcome = Fail(ECANCELED);
    Try([&] { outcome = operation(ctx_.files); });
    return outcome;
  }

  Context& ctx_;
  std::optional<std::string_view> line_;
  std::exception_ptr stop_;
};

class HostEvaluator final : public runtime::Evaluator {
 public:
  explicit HostEvaluator(std::shared_ptr<shunt::Evaluator> host) : host_(std::move(host)) {}

  Language language() const override { return host_->language(); }

  policy::Answer<std::string> Evaluate(const ScriptSource& script, std::string_view inputs,
                                       const Files& /*files*/) override {
    Expected<std::string> value =
        CallHostAside([host = host_, code = script.source, json = std::string(inputs)] {
          return host->Eval(code, json);
        });
    if (!value) return std::unexpected(value.error().message);
    return *std::move(value);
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
  int Run(Context& ctx, const runtime::Call& /*call*/) override { return Serve(ctx, std::nullopt); }
  int RunLine(Context& ctx, std::string_view line, const runtime::Call& /*call*/) override {
    const Process shell = ctx.Child({"sh", "-c", std::string(line)});
    Context inner(shell, ctx.launcher);
    return Serve(inner, line);
  }
  std::expected<std::string, std::string> Probe() override { return "is the host's own"; }
  runtime::Evaluator* evaluator() override { return evaluator_ ? &*evaluator_ : nullptr; }

 private:
  int Serve(Context& ctx, std::optional<std::string_view> line) {
    constexpr int kStatusBits = 0xff;
    HostInvocation invocation(ctx, line);
    const auto status = policy::CallHost([&] { return host_->Run(invocation); });
    invocation.RethrowIfStopped();
    if (!status) throw runtime::Unreachable{status.error()};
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
    if (found == commands_.end()) return Invalid("it has no command '{}'", name);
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
