#include "runtime/sandbox/launch.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <csignal>

#include "base/child.h"
#include "base/task.h"
#include "base/text.h"
#include "base/wait.h"
#include "runtime/sandbox/streams.h"

namespace shunt::runtime::sandbox {
namespace {

void Require(bool succeeded, std::string_view action) {
  if (!succeeded) throw Unreachable{fmt::format("cannot {}: {}", action, IoError{errno}.Message())};
}

// In a file, so that no variable shows on a command line.
UniqueFd StoreCommand(const Process& process, const std::vector<std::string>& variables) {
  std::string text;
  const auto add = [&](const std::string& string) { text.append(string.c_str()).push_back('\0'); };
  add(process.cwd);
  for (const std::string& word : process.argv) add(word);
  for (const std::string& variable : variables) add(variable);
  UniqueFd file(memfd_create("command", MFD_CLOEXEC));
  Require(file && write(file.get(), text.data(), text.size()) == std::ssize(text),
          "store the command");
  return file;
}

// The worker program, and the socket to it.
class Supervisor {
 public:
  explicit Supervisor(std::vector<std::string> argv) {
    std::array<int, 2> ends{};
    Require(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0,
            "make a socket");
    control_ = UniqueFd(ends[0]);
    const UniqueFd theirs(ends[1]);
    Result<std::unique_ptr<Child>> child =
        Child::Start({.argv = std::move(argv), .extra_fd = theirs.get()});
    if (!child) throw Unreachable{"cannot start its worker: " + child.error().Message()};
    child_ = *std::move(child);
    ended_ = UniqueFd(static_cast<int>(syscall(SYS_pidfd_open, child_->pid(), 0)));
    Require(static_cast<bool>(ended_), "watch its worker");
  }

  // Hanging up makes it kill the sandbox and wait until that is empty. The budget may have ended,
  // so this wait is not one of base/wait.h.
  ~Supervisor() {
    constexpr int kPatienceMs = 2000;
    control_ = {};
    pollfd event{ended_.get(), POLLIN};
    TEMP_FAILURE_RETRY(poll(&event, 1, kPatienceMs));
  }

  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  // If it has failed already, Finish() tells why.
  void Send(Message message, int fd) const {
    const bool sent = Envelope::Send(control_.get(), message, fd);
    Require(sent || errno == EPIPE || errno == ECONNRESET, "reach its worker");
  }

  bool Receive(Message& message, UniqueFd& fd) const {
    WaitForFd(control_.get(), POLLIN);
    return Envelope::Receive(control_.get(), message, fd);
  }

  ChildExit Finish() {
    WaitForFd(ended_.get(), POLLIN);
    return child_->Finish();
  }

 private:
  UniqueFd control_;
  std::unique_ptr<Child> child_;
  UniqueFd ended_;
};

std::string ExplainFailure(const ChildExit& exit) {
  const std::string_view said = TrimSpace(exit.errors);
  if (said.empty()) return "its worker " + exit.Describe();
  if (!said.starts_with("bwrap:")) return std::string(said);
  return fmt::format("{} (it needs bubblewrap 0.8 or later, and user namespaces for any user)",
                     said);
}

class Run {
 public:
  Run(Layout layout, const Process& process, const Files& files)
      : files_(files),
        view_{.shadows = std::move(layout.shadows)},
        streams_(process),
        supervisor_(std::move(layout.worker_argv)) {}

  void Start(const Process& process, const std::vector<std::string>& variables) {
    const UniqueFd command = StoreCommand(process, variables);
    streams_.HandOver([this](int number, int fd) {
      supervisor_.Send({Message::Kind::kStream, static_cast<std::uint64_t>(number)}, fd);
    });
    supervisor_.Send({Message::Kind::kCommand, process.umask, process.argv.size()}, command.get());
  }

  Outcome Await() {
    Message message;
    for (UniqueFd fd; supervisor_.Receive(message, fd);) Handle(message, fd);
    const ChildExit exit = supervisor_.Finish();
    if (feeders_.empty() || exit.signal != 0) throw Unreachable{ExplainFailure(exit)};
    for (Task* feeder : feeders_) feeder->Signal(SIGKILL);
    tasks_.Join();
    streams_.GiveBackInput();
    return {exit.status, refusal_};
  }

 private:
  void Handle(const Message& message, UniqueFd& fd) {
    switch (message.kind) {
      case Message::Kind::kMounted:
        if (!fd) throw Unreachable{"cannot receive /dev/fuse: too many open files"};
        view_.user = message.first;
        view_.group = message.second;
        Add([this, device = std::move(fd)]() mutable {
          fuse::Serve(std::move(device), files_, view_);
        });
        break;
      case Message::Kind::kEntered:
        Add([this] { streams_.CarryOutput(); });
        for (std::size_t i = 0; i < streams_.input_count(); ++i) {
          feeders_.push_back(&Add([this, i] { streams_.FeedInput(i); }));
        }
        break;
      case Message::Kind::kUsage:
        if (message.second > CurrentLimits().jobs) ExceedLimit(Limit::kJobs);
        memory_.Set(message.first);
        break;
      default: refusal_ = message;
    }
  }

  Task& Add(TaskBody body) {
    return tasks_.Add([body = std::move(body)]() mutable {
      try {
        body();
      } catch (const Killed&) {
        // The command has ended, or gets the same signal.
      }
    });
  }

  const Files& files_;
  fuse::Options view_;
  Streams streams_;
  Supervisor supervisor_;
  MemoryCharge memory_;
  std::optional<Message> refusal_;
  std::vector<Task*> feeders_;  // Empty until the sandbox stands.
  // Last, so that it ends first: no process can die while it waits for the mount.
  TaskGroup tasks_;
};

}  // namespace

Outcome Launch(Layout layout, const Process& process, const std::vector<std::string>& variables,
               const Files& files) {
  Run run(std::move(layout), process, files);
  run.Start(process, variables);
  return run.Await();
}

}  // namespace shunt::runtime::sandbox
