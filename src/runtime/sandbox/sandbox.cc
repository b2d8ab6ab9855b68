// Runs the host's own programs, with their system calls answered by the broker.
#include <atomic>

#include "base/io/memory_stream.h"
#include "base/processes/workers.h"
#include "base/tasks/wait.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "runtime/sandbox/fit.h"
#include "runtime/sandbox/launch.h"
#include "runtime/sandbox/options.h"
#include "runtime/sandbox/summary.h"

namespace shunt::runtime {
namespace sandbox {
namespace {

constexpr int kCannotRunStatus = 126;
constexpr int kNotFoundStatus = 127;

bool IsPython(std::string_view name) { return name == "python3" || name == "python"; }

class Sandbox final : public Runtime, private Surroundings {
 public:
  Sandbox(SandboxOptions options, std::shared_ptr<Workers> workers)
      : options_(std::move(options)), workers_(std::move(workers)) {}

  std::vector<std::string> DefaultCaptures() const override {
    return {"python3", "python", "node", "@external"};
  }
  bool is_confined() const override { return options_.mounts_workspace; }
  bool has_own_files() const override { return !options_.mounts_workspace; }
  bool judges_fit() const override { return true; }
  Surroundings* surroundings() override { return this; }
  std::string Summary() override { return Summarize(layout()); }

  int Run(Context& ctx, const Call& call) override {
    ctx.in.Release();
    ctx.out.Flush();
    return Execute(ctx.process, ctx, call);
  }

  int RunLine(Context& ctx, std::string_view line, const Call& call) override {
    const Process shell = ctx.Child({"bash", "-c", std::string(line)});
    return Execute(shell, ctx, call);
  }

  std::optional<std::vector<std::string>> Locate(std::string_view name,
                                                 std::string_view search_path,
                                                 const Files& files) override {
    if (name.contains('/') && !options_.mounts_workspace) return std::nullopt;
    std::vector<std::string> paths;
    const Files seen = files.Within(*this);
    if (name.contains('/')) {
      if (seen.Stat(name)) paths.emplace_back(name);
      return paths;
    }
    const bool lacks_usual =
        IsPython(name) ? !layout().python() : name == "node" && !layout().has_node();
    const std::string whole_path = layout().SearchPath(search_path);
    for (const std::string_view folder : Split(whole_path, ':')) {
      std::string path = JoinPath(folder.empty() ? "." : folder, name);
      if (!seen.Access(path, Permission::kExecute) || std::ranges::count(paths, path) > 0) continue;
      const Expected<FileInfo> info = seen.Stat(path);
      if (info && info->is_regular() && !(lacks_usual && info->is_system))
        paths.push_back(std::move(path));
    }
    return paths;
  }

  std::optional<std::string> ExplainWhyUnfit(Candidate& command) override {
    const std::string path = FindProgram(command.argv().front(), command.env(), command.files());
    if (path.empty()) return "is not on the host";
    if (!IsPython(BaseName(path))) return std::nullopt;
    return FindMissingImport(command, [&](const Process& process) {
      ProgramRunner(layout(), *workers_).Run({process, path, FilesOfJob(command.files())});
    });
  }

  Expected<std::string> Probe() override {
    const auto output = std::make_shared<CaptureStream>();
    const Process process{.argv = {"sh", "-c", "test -d /proc/self/fd"},
                          .fds = {nullptr, output, output}};
    const Outcome outcome = ProgramRunner(layout(), *workers_).Run({process, "/bin/sh"});
    if (outcome.start_error != 0) return Fail("/bin/sh: {}", ErrorText(outcome.start_error));
    if (outcome.status != 0) return Fail("{}", output->Take());
    const auto& python = layout().python();
    if (!python && !options_.python.empty()) return std::unexpected(python.error());
    return fmt::format(
        "runs programs {}; {}",
        options_.mounts_workspace ? "on the session's files" : "without the session's files",
        python ? "python3 is " + python->program : python.error().message);
  }

 private:
  // Looking at the host costs time and memory, so a workspace that runs no program never does.
  const Layout& layout() {
    if (const Layout* ready = ready_) return *ready;
    const std::lock_guard lock(making_);
    if (layout_ == nullptr)
      ready_ = (layout_ = std::make_unique<Layout>(options_, *workers_)).get();
    return *layout_;
  }

  const Mount* Below(std::string_view path, std::size_t reached) override {
    const auto meets = [&](const std::string& shown) {
      return IsWithin(path, shown) || IsWithin(shown, path);
    };
    // Where an interpreter is installed is not known yet, but its files name it.
    const bool lacks_parent = path.find('/', reached + 1) != std::string_view::npos;
    const bool may_be_shown =
        ready_ != nullptr || IsInSystemDirectory(path) ||
        std::ranges::any_of(options_.host_paths, meets) ||
        (!options_.python.empty() && meets(std::string(DirName(DirName(options_.python))))) ||
        (lacks_parent && (path.contains("python") || path.contains("node")));
    return may_be_shown ? &layout().mount() : nullptr;
  }

  std::optional<Files> FilesOfJob(const Files& files) {
    return options_.mounts_workspace ? std::optional(files.Within(*this)) : std::nullopt;
  }

  // Empty if there is none.
  std::string FindProgram(const std::string& typed, const Environment& env, const Files& files) {
    std::optional<std::vector<std::string>> found = Locate(typed, env.SearchPath(), files);
    if (!found) return typed;
    // What a runtime captures by name is in each of the system's directories, where a #! line finds
    // it whatever PATH is.
    if (found->empty() &&
        (IsPython(typed) || typed == "node" || (IsAbsolute(typed) && IsInSystemDirectory(typed))))
      found = Locate(BaseName(typed), kDefaultSearchPath, files);
    return found->empty() ? "" : found->front();
  }

  int Execute(const Process& process, const Context& ctx, const Call& call) {
    const std::string& typed = process.argv.front();
    const std::string path = FindProgram(typed, process.env, ctx.files);
    if (path.empty()) {
      const bool lacks_python = IsPython(BaseName(typed)) && !layout().python();
      throw CommandError{lacks_python ? layout().python().error().message : "command not found",
                         kNotFoundStatus};
    }
    const Outcome outcome = ProgramRunner(layout(), *workers_)
                                .Run({process, path, FilesOfJob(ctx.files), call.agent_id,
                                      call.children, ctx.services.network, ctx.services.processes});
    switch (outcome.start_error) {
      case 0: return outcome.status;
      case ENOENT: throw CommandError{"cannot execute: required file not found", kNotFoundStatus};
      case ENOEXEC:
        throw CommandError{"cannot execute binary file: Exec format error", kCannotRunStatus};
      default: throw CommandError{ErrorText(outcome.start_error), kCannotRunStatus};
    }
  }

  const SandboxOptions options_;
  const std::shared_ptr<Workers> workers_;
  TaskMutex making_;
  std::unique_ptr<const Layout> layout_;
  std::atomic<const Layout*> ready_{nullptr};
};

bool CanBeShown(std::string_view path) {
  return path != "/" && !IsWithin(path, "/proc") && !IsWithin(path, "/dev") &&
         !IsWithin(path, "/sys");
}

Expected<RuntimePtr> MakeSandbox(const Settings& settings, const RuntimeSetup& setup) {
  const std::string files = TextOf(settings, "files");
  if (!files.empty() && files != "mount" && files != "none")
    return Fail("`files` is 'mount' or 'none', not '{}'", files);
  SandboxOptions options{.mounts_workspace = files != "none",
                         .python = TextOf(settings, "python"),
                         .default_python = setup.default_python,
                         .mounted_folders = setup.mounted_folders};
  if (!options.python.empty() && !IsAbsolute(options.python))
    return Fail("python: '{}' must be an absolute path", options.python);
  for (const std::string& written : ListOf(settings, "host_paths")) {
    if (!IsAbsolute(written) ||
        !CanBeShown(options.host_paths.emplace_back(NormalizePath("/", written)))) {
      return Fail(
          "host_paths: '{}' must be an absolute path below /, and not in /proc, /sys or /dev",
          written);
    }
  }
  return std::make_shared<Sandbox>(std::move(options), setup.workers);
}

}  // namespace
}  // namespace sandbox

RuntimeType SandboxRuntimeType() {
  using Kind = SettingKey::Kind;
  return {"sandbox",
          {{"files"}, {"host_paths", Kind::kDirectories}, {"python", Kind::kProgram}},
          sandbox::MakeSandbox};
}

}  // namespace shunt::runtime
