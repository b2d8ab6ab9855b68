// The parent's side of the QuickJS worker.

#include "runtime/interpreter_specs.h"
#include "runtime/quickjs/node_spec.h"
#include "runtime/runtime_types.h"
#include "runtime/worker_job.h"

namespace shunt::runtime {
namespace quickjs {
namespace {

using Outcome = WorkerJob::Outcome;

WorkerJob DescribeProgram(const Context& ctx, const NodeArgs& args, const Call& call) {
  WorkerJob job("run");
  job.Add("command", ctx.name).Add("cwd", ctx.process.cwd).Add("inputType", args.input_type);
  if (args.code) job.Add("source", *args.code);
  if (args.script) job.Add("script", *args.script);
  if (args.print) job.Add("print", "yes");
  if (args.check) job.Add("check", "yes");
  if (!call.script_name.empty()) job.Add("name", call.script_name);
  job.AddEach("args", args.arguments).AddEach("preloads", args.preloads);
  job.AddEach("alternatives", call.alternatives);
  for (const auto& [name, value] : ctx.env.variables()) job.Add("env", name).Add("env", value);
  return job;
}

class QuickJs final : public Runtime, public Evaluator {
 public:
  explicit QuickJs(std::shared_ptr<Workers> workers) : workers_(std::move(workers)) {}

  std::vector<std::string> DefaultCaptures() const override { return {"node", "js"}; }
  bool is_confined() const override { return true; }
  std::string Summary() override { return "a subset of Node.js, without packages"; }
  Evaluator* evaluator() override { return this; }
  Language language() const override { return Language::kJavaScript; }

  int Run(Context& ctx, const Call& call) override {
    const std::optional<NodeArgs> args = ParseNodeArgs(ctx);
    if (!args) return 0;
    ctx.in.Release();
    HostCalls host(ctx.files, &ctx);
    const Outcome outcome = Perform(DescribeProgram(ctx, *args, call), &host,
                                    call.for_policy ? WorkerUse::kPolicy : WorkerUse::kAgent,
                                    ctx.env.Get("TZ").value_or(""));
    if (!outcome.text.empty()) ctx.WriteError(outcome.text + "\n");
    host.CloseAll();
    return outcome.status;
  }

  Expected<std::string> Evaluate(const ScriptSource& script, std::string_view inputs,
                                 const Files& files) override {
    HostCalls host(files, nullptr);
    WorkerJob job("evaluate");
    job.Add("source", script.source).Add("name", script.name).Add("inputs", inputs);
    return Ask(job.Add("cwd", files.caller().cwd), &host);
  }

  Expected<void> CheckSyntax(const ScriptSource& script) override {
    SHUNT_TRY(
        Ask(WorkerJob("parse").Add("source", script.source).Add("name", script.name), nullptr));
    return {};
  }

  Expected<std::string> Probe() override {
    SHUNT_TRY(CheckSyntax({}));
    return "the QuickJS worker answers";
  }

 private:
  Expected<std::string> Ask(const WorkerJob& job, HostCalls* host) {
    try {
      Outcome outcome = Perform(job, host, WorkerUse::kPolicy);
      if (outcome.status != 0) return Fail("{}", outcome.text);
      return std::move(outcome.text);
    } catch (const Unreachable& failure) {
      return Fail("{}", failure.cause);
    }
  }

  Outcome Perform(const WorkerJob& job, HostCalls* host, WorkerUse use,
                  std::string_view zone = {}) {
    WorkerLease worker =
        workers_->Acquire({.name = "quickjs", .zone = zone == "UTC" ? "" : zone}, use);
    Outcome outcome = job.Perform(worker, host);
    if (outcome.may_be_reused) worker.Release();
    return outcome;
  }

  const std::shared_ptr<Workers> workers_;
};

}  // namespace
}  // namespace quickjs

RuntimeType QuickJsRuntimeType() {
  return {"quickjs", {}, [](const Settings&, const RuntimeSetup& setup) -> Expected<RuntimePtr> {
            return std::make_shared<quickjs::QuickJs>(setup.workers);
          }};
}

}  // namespace shunt::runtime
