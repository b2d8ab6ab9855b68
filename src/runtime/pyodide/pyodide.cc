// CPython in WebAssembly: npm's pyodide, in a Node.js that confines itself once it has loaded it.
//
// A program can reach all of that process through Pyodide's bridge to JavaScript, so each gets a
// new one. One is kept ready, from a snapshot of the started interpreter's memory.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

#include "base/processes/worker_path.h"
#include "base/tasks/wait.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "runtime/runtime_types.h"
#include "runtime/worker_job.h"

namespace shunt::runtime {
namespace pyodide {
namespace {

// What Node.js maps for its threads and its engine, and mostly leaves untouched.
constexpr std::size_t kUntouchedBytes = std::size_t{1} << 30;
// In KiB. Each call from C to Python takes some of it.
constexpr const char* kDeepStack = "--stack-size=7000";

// The one that runs this code, if any does.
std::string FindNode() {
  std::error_code ignored;
  const std::filesystem::path own = std::filesystem::read_symlink("/proc/self/exe", ignored);
  if (own.filename() == "node") return own;
  const char* const search_path = std::getenv("PATH");
  for (const std::string_view folder : Split(search_path != nullptr ? search_path : "", ':')) {
    std::string path = JoinPath(folder, "node");
    if (IsAbsolute(path) && access(path.c_str(), X_OK) == 0) return path;
  }
  throw Unreachable{"it needs Node.js 20 or later: put node on PATH, or name it in config.node"};
}

// The workspaces of an engine share these.
class Interpreters {
 public:
  // `command` starts the worker. Only the first calls for one wait for Pyodide to start from
  // nothing, and that goes on if their lines are stopped.
  WorkerProgram Find(std::vector<std::string> command) {
    const std::lock_guard lock(mutex_);
    auto& [name, image] = *images_.try_emplace(Join(command, "\n")).first;
    if (!image.snapshot) StartMaking(image, std::move(command));
    if (image.maker != nullptr) FinishMaking(image);
    return {name, {}, {}, kUntouchedBytes, &image.start};
  }

 private:
  struct Image {
    Child::Options start;
    UniqueFd snapshot;
    std::unique_ptr<Child> maker;
  };

  static void StartMaking(Image& image, std::vector<std::string> command) {
    UniqueFd file(memfd_create("pyodide", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (!file) throw Unreachable{"cannot start Pyodide: " + ErrorText(errno)};
    // io_uring would let a program have the kernel open files with no system call.
    image.start = {std::move(command), {"TZ=UTC", "UV_USE_IO_URING=0"}, {file.get()}};
    Expected<std::unique_ptr<Child>> maker = Child::Start(image.start);
    if (!maker)
      throw Unreachable{
          fmt::format("cannot start {}: {}", image.start.argv[0], maker.error().Message())};
    image.maker = *std::move(maker);
    image.snapshot = std::move(file);
  }

  static void FinishMaking(Image& image) {
    char done = 0;
    const bool is_made = image.maker->Read({&done, 1}) == 1 && done == '.';
    const ChildExit exit = std::exchange(image.maker, nullptr)->Finish();
    constexpr int kSeals = F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK;
    if (is_made && fcntl(image.snapshot.get(), F_ADD_SEALS, kSeals) == 0) return;
    image.snapshot = {};
    throw Unreachable{exit.errors.empty() ? "Node.js " + exit.Describe()
                                          : std::string(TrimSpace(exit.errors))};
  }

  TaskMutex mutex_;
  std::map<std::string, Image> images_;
};

class Pyodide final : public Runtime, public Evaluator {
 public:
  Pyodide(std::string node, std::string package, std::shared_ptr<Workers> workers)
      : node_(std::move(node)), package_(std::move(package)), workers_(std::move(workers)) {}

  std::vector<std::string> DefaultCaptures() const override { return {"python3", "python"}; }
  bool is_confined() const override { return true; }
  std::string Summary() override {
    return "CPython in WebAssembly, with its standard library but no processes, threads or network";
  }
  Evaluator* evaluator() override { return this; }
  Language language() const override { return Language::kPython; }

  int Run(Context& ctx, const Call& call) override {
    WorkerJob job(call.for_policy ? "policy" : "run");
    job.Add("cwd", ctx.process.cwd).Add("umask", std::to_string(ctx.process.umask));
    job.Add("name", call.script_name).AddEach("argv", ctx.process.argv);
    for (const auto& [name, value] : ctx.env.variables()) job.Add("env", name).Add("env", value);
    ctx.in.Release();
    HostCalls host(ctx.files, &ctx);
    const WorkerUse use = call.for_policy ? WorkerUse::kPolicy : WorkerUse::kAgent;
    const WorkerProgram program = FindProgram();
    WorkerLease worker = workers_->Acquire(program, use);
    workers_->KeepOneReady(program, use);
    const int status = job.Perform(worker, &host).status;
    host.CloseAll();
    return status;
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

  Expected<std::string> Probe() override { return Ask(WorkerJob("version"), nullptr); }

 private:
  WorkerProgram FindProgram() const {
    const std::string script = FindWorkerFile(workers_->directory(), "pyodide/main.mjs");
    return workers_->Shared<Interpreters>().Find(
        {node_.empty() ? FindNode() : node_, kDeepStack, script, package_});
  }

  // These are the operator's own scripts, so the worker serves the next one too.
  Expected<std::string> Ask(const WorkerJob& job, HostCalls* host) const try {
    WorkerLease worker = workers_->Acquire(FindProgram(), WorkerUse::kPolicy);
    WorkerJob::Outcome outcome = job.Perform(worker, host);
    if (outcome.may_be_reused) worker.Release();
    if (outcome.status != 0) return Fail("{}", outcome.text);
    return std::move(outcome.text);
  } catch (const Unreachable& failure) {
    return Fail("{}", failure.cause);
  }

  const std::string node_;
  const std::string package_;
  const std::shared_ptr<Workers> workers_;
};

}  // namespace
}  // namespace pyodide

RuntimeType PyodideRuntimeType() {
  using Kind = SettingKey::Kind;
  return {"pyodide",
          {{"node", Kind::kProgram}, {"package", Kind::kDirectory}},
          [](const Settings& settings, const RuntimeSetup& setup) -> Expected<RuntimePtr> {
            return std::make_shared<pyodide::Pyodide>(TextOf(settings, "node"),
                                                      TextOf(settings, "package"), setup.workers);
          }};
}

}  // namespace shunt::runtime
