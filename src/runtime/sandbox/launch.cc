#include "runtime/sandbox/launch.h"

#include <fcntl.h>

#include <csignal>

#include "base/io/memory_stream.h"
#include "base/io/reader.h"
#include "base/processes/worker_path.h"
#include "base/processes/workers.h"
#include "base/scope_exit.h"
#include "base/tasks/charge.h"
#include "base/tasks/task.h"
#include "base/text/path.h"
#include "base/text/text.h"
#include "runtime/sandbox/warm/names.h"
#include "vfs/disk/disk_file.h"
#include "vfs/ram/ram.h"
#include "vfs/view.h"

namespace shunt::runtime::sandbox {
namespace {

// For its worker, its streams, and the memory of its processes.
constexpr std::size_t kDescriptorsOfCommand = 14;
constexpr std::size_t kWarmBytes = std::size_t{16} << 20;

// The files of a command that does not get the session's.
class ScratchFiles {
 public:
  explicit ScratchFiles(const std::shared_ptr<StorageAccount>& storage)
      : mounts_({{"/", MakeRamBackend(storage), /*read_only=*/true},
                 {"/tmp", MakeRamBackend(storage)}}) {}

  Files files() { return {view_, {}}; }

 private:
  const MountTable mounts_;
  View view_{mounts_};
};

// Moves the command's streams while it runs.
class Pumps {
 public:
  explicit Pumps(Streams& streams) : streams_(streams) {
    Add([this] { streams_.CarryOutput(); });
    for (std::size_t i = 0; i < streams.input_count(); ++i)
      feeders_.push_back(&Add([this, i] { streams_.FeedInput(i); }));
  }

  void Finish() {
    for (Task* feeder : feeders_) feeder->Signal(SIGKILL);
    tasks_.Join();
    streams_.GiveBackInput();
  }

 private:
  Task& Add(TaskBody body) {
    Task& task = tasks_.Add([body = std::move(body)]() mutable {
      try {
        body();
      } catch (const Killed&) {
        // The command has ended, or is killed too.
      }
    });
    // The program may handle any other signal, and go on.
    for (int number = 1; number < NSIG; ++number)
      task.SetDisposition(number, Task::Disposition::kIgnore);
    return task;
  }

  Streams& streams_;
  std::vector<Task*> feeders_;
  TaskGroup tasks_;
};

// Whether CPython starts the same with these words and variables as the warm one did.
bool StartsAsUsual(const Process& process) {
  if (process.alias) return false;
  const std::string_view first = process.argv.size() > 1 ? process.argv[1] : std::string_view("-");
  const bool has_value = process.argv.size() > 2;
  const bool is_script = !first.starts_with('-') && first.ends_with(".py");
  if (first != "-" && !is_script && !((first == "-c" || first == "-m") && has_value)) return false;
  return std::ranges::none_of(process.env.variables(), [](const Environment::Variable& variable) {
    for (const std::string_view start :
         {"PYTHON", "_PYTHON", "__PYVENV", "LD_", "LC_", "LOCPATH", "MALLOC_", "GLIBC_",
          "SETUPTOOLS_", "COVERAGE_", "COV_CORE"}) {
      if (variable.first.starts_with(start)) return true;
    }
    return std::ranges::any_of(kDefaultVariables, [&](const auto& usual) {
      return usual.first == variable.first && usual.second != variable.second;
    });
  });
}

void PlaceWarmFiles(const std::string& library, const Files& files) {
  UniqueFd file(open(library.c_str(), O_RDONLY | O_CLOEXEC));
  // Without them the interpreter just ends, and is not kept warm.
  if (!file) return;
  std::ignore = files.WriteFile(kWarmLibrary, Reader(OpenSystemFile(std::move(file))).ReadAll());
  std::ignore = files.WriteFile(kWarmScript, "");
}

}  // namespace

ProgramRunner::ProgramRunner(const Layout& layout, Workers& workers)
    : layout_(layout), workers_(workers), pool_(workers.Shared<BoxPool>()) {}

Outcome ProgramRunner::Run(const Job& job) const {
  const Charge descriptors(Resource::kDescriptors, kDescriptorsOfCommand);
  Charge memory(Resource::kOverhead, Box::kColdBytes);
  std::string kind = layout_.Fingerprint(job.path);
  std::unique_ptr<Box> box = TakeWarmBox(job, kind);
  if (box != nullptr && !memory.TrySet(box->bytes)) pool_.Keep(kind, std::move(box));
  if (box == nullptr) box = pool_.Take(kind = layout_.Fingerprint(""));
  if (box == nullptr) box = MakeBox();
  const Outcome outcome = RunIn(box, job);
  pool_.Keep(kind, std::move(box));
  return outcome;
}

std::unique_ptr<Box> ProgramRunner::MakeBox() const {
  std::vector<std::string> argv = layout_.shown_paths();
  argv.insert(argv.begin(), FindWorkerFile(workers_.directory(), "sandbox"));
  return std::make_unique<Box>(std::move(argv));
}

std::unique_ptr<Box> ProgramRunner::TakeWarmBox(const Job& job, const std::string& kind) const {
  if (!layout_.MayKeepWarm(job.path) || !StartsAsUsual(job.process) || pool_.HasGivenUp(kind))
    return nullptr;
  // The session may have its own files where the interpreter's lie.
  if (job.files && !job.files->Stat(job.path, Follow::kNo).value_or(FileInfo()).is_system)
    return nullptr;
  std::unique_ptr<Box> box = pool_.Take(kind);
  if (box == nullptr) {
    // A session that runs many programs at once has better uses for its memory.
    Charge room(Resource::kCaches);
    if (Task::Current()->budget().quota()->overhead > kWarmBytes || !room.TrySet(kWarmBytes))
      return nullptr;
    box = WarmUp(job.path);
  }
  if (box == nullptr) {
    pool_.GiveUp(kind);
    return nullptr;
  }
  const auto exists = [&](const std::string& path) {
    return job.files->Access(path, Permission::kRead).has_value();
  };
  if (!job.files || std::ranges::none_of(box->absent_paths, exists)) return box;
  pool_.Keep(kind, std::move(box));
  return nullptr;
}

// It starts confined like any program, and with nothing of a session.
std::unique_ptr<Box> ProgramRunner::WarmUp(const std::string& path) const {
  const auto output = std::make_shared<CaptureStream>();
  const Process process{.argv = {path, kWarmScript},
                        .fds = {nullptr, output, output},
                        .env = Environment().With("LD_PRELOAD", kWarmLibrary)};
  std::unique_ptr<Box> box = MakeBox();
  RunIn(box, {process, path}, /*is_warm_up=*/true);
  // What it prints as it starts, each command would have to print.
  return box->is_warm && output->Take().empty() ? std::move(box) : nullptr;
}

Outcome ProgramRunner::RunIn(std::unique_ptr<Box>& box, const Job& job, bool is_warm_up) const {
  const Process& process = job.process;
  const auto scratch = std::make_shared<StorageAccount>(SIZE_MAX);
  std::optional<ScratchFiles> own;
  const auto report = [&](std::string_view text) {
    try {
      process.fds[2].Write(text);
    } catch (const StreamError&) {
      // There is nowhere left to say it.
    }
  };
  net::LocalNetwork own_loopback;
  const net::Network network =
      job.network != nullptr ? *job.network : net::Network::Closed(own_loopback);
  World world({job.files ? *job.files : own.emplace(scratch).files(), layout_.mount(), network,
               job.agent_id, job.children, scratch, report, workers_.directory()});
  const Expected<std::string> cwd = world.FilesAt("/").RealPath(process.cwd);
  if (!cwd && !job.files) {
    throw Unreachable{fmt::format(
        "cannot run in {}: with `files: none`, it does not see the workspace", process.cwd)};
  }
  if (is_warm_up) {
    PlaceWarmFiles(FindWorkerFile(workers_.directory(), "warm.so"), world.FilesAt("/"));
    world.own_files.RecordAbsent(box->absent_paths);
  }

  Streams streams(process);
  std::optional<Pumps> pumps;
  Broker broker(*box, world, streams);
  bool has_ended = false;
  // The processes must be gone before their files are put away.
  const ScopeExit kill([&] {
    if (!has_ended) box.reset();
  });
  Image image{.executable = world.FilesAt("/").RealPath(job.path).value_or(job.path),
              .path = job.path,
              .words = process.argv,
              .loads_shortcut = box->is_warm};
  if (process.alias) image.words.front() = *process.alias;
  broker.Begin({image, layout_.Variables(process.env, network.gate.is_open()),
                cwd.value_or(process.cwd), process.umask, is_warm_up});
  if (job.processes != nullptr) job.processes->ShowRealProcesses(&world.guests);
  const ScopeExit unlist([&] {
    if (job.processes != nullptr) job.processes->ShowRealProcesses(nullptr);
  });
  pumps.emplace(streams);
  std::optional<SignalRelay> signals;
  if (job.children != nullptr) signals.emplace();
  const Outcome outcome = broker.Serve(signals ? &*signals : nullptr);
  has_ended = true;
  pumps->Finish();
  return outcome;
}

}  // namespace shunt::runtime::sandbox
