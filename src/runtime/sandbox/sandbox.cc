#include "runtime/sandbox/sandbox.h"

#include "base/memory_stream.h"
#include "base/path.h"
#include "base/worker_path.h"
#include "base/workers.h"
#include "runtime/sandbox/launch.h"
#include "vfs/ram.h"
#include "vfs/view.h"

namespace shunt::runtime {
namespace sandbox {
namespace {

constexpr int kCannotRunStatus = 126;
constexpr int kNotFoundStatus = 127;

class Sandbox final : public Runtime {
 public:
  Sandbox(SandboxOptions options, std::shared_ptr<Workers> workers)
      : options_(std::move(options)), workers_(std::move(workers)) {}

  std::vector<std::string> DefaultCaptures() const override { return {"@external"}; }
  bool is_confined() const override { return options_.mounts_workspace; }
  bool has_own_files() const override { return !options_.mounts_workspace; }

  int Run(Context& ctx, const Call& /*call*/) override {
    ctx.in.Release();
    ctx.out.Flush();
    return Execute(ctx.process, ctx.files);
  }

  int RunLine(Context& ctx, std::string_view line) override {
    return Execute(ctx.Child({"bash", "-c", std::string(line)}), ctx.files);
  }

  std::expected<std::string, std::string> Probe() override {
    const auto storage = std::make_shared<StorageAccount>(CurrentLimits().storage);
    const MountTable mounts({{"/", MakeRamBackend(storage)}});
    View view(mounts);
    const auto output = std::make_shared<CaptureStream>();
    const Process process{.argv = {"/bin/sh", "-c", "test -d /proc/self"},
                          .fds = {nullptr, output, output}};
    try {
      if (Execute(process, {view, {}}) != 0) return std::unexpected(output->Take());
    } catch (const CommandError& failure) {
      return std::unexpected("/bin/sh: " + failure.message);
    }
    return options_.mounts_workspace ? "bubblewrap runs programs, on the workspace through FUSE"
                                     : "bubblewrap runs programs, without the workspace's files";
  }

 private:
  int Execute(const Process& process, const Files& files) const {
    const std::string worker = FindWorkerFile(workers_->directory(), "sandbox");
    const Outcome outcome =
        Launch(PlanLayout(options_, worker), process, PlanVariables(options_, process.env), files);
    if (outcome.refusal) FailToStart(process, *outcome.refusal);
    return outcome.status;
  }

  [[noreturn]] void FailToStart(const Process& process, const Message& refusal) const {
    const IoError error{static_cast<int>(refusal.first)};
    if (refusal.kind == Message::Kind::kNoDirectory) {
      throw Unreachable{
          fmt::format("cannot run in {}: {} ({})", process.cwd, error.Message(),
                      options_.mounts_workspace
                          ? "with `files: mount`, the host's system folders hide the workspace's"
                          : "with `files: none`, it does not see the workspace")};
    }
    if (error.code != ENOENT) throw CommandError{error.Message(), kCannotRunStatus};
    const bool is_path = process.argv.front().contains('/');
    throw CommandError{is_path ? error.Message() : "command not found", kNotFoundStatus};
  }

  const SandboxOptions options_;
  const std::shared_ptr<Workers> workers_;
};

}  // namespace
}  // namespace sandbox

bool CanShowInSandbox(std::string_view path) {
  return path != "/" && !IsWithin(path, "/proc") && !IsWithin(path, "/dev") &&
         !IsWithin(path, sandbox::kStage);
}

std::shared_ptr<Runtime> MakeSandbox(SandboxOptions options, std::shared_ptr<Workers> workers) {
  return std::make_shared<sandbox::Sandbox>(std::move(options), std::move(workers));
}

}  // namespace shunt::runtime
