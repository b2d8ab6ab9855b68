#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "base/io/unique_fd.h"
#include "base/tasks/clock.h"
#include "runtime/remote/worker/helper.h"

namespace shunt::runtime::remote {
namespace {

// How long output is awaited from what a command has left running.
constexpr std::chrono::seconds kGrace{2};

pid_t ParentOf(const std::string& pid) {
  std::array<char, 256> text{};
  const UniqueFd file(open(("/proc/" + pid + "/stat").c_str(), O_RDONLY));
  if (read(file.get(), text.data(), text.size() - 1) <= 0) return 0;
  const char* const name_end = std::strrchr(text.data(), ')');
  return name_end == nullptr ? 0 : std::atoi(name_end + std::strlen(") S "));
}

std::vector<pid_t> KillChildren() {
  std::vector<pid_t> killed;
  DIR* const processes = opendir("/proc");
  if (processes == nullptr) return killed;
  while (const dirent* entry = readdir(processes)) {
    const pid_t pid = std::atoi(entry->d_name);
    if (pid > 0 && ParentOf(entry->d_name) == getpid() && kill(pid, SIGKILL) == 0) {
      killed.push_back(pid);
    }
  }
  closedir(processes);
  return killed;
}

// This process adopts every orphan below it, so killing its children again and again reaches all.
void KillDescendants() {
  for (std::vector killed = KillChildren(); !killed.empty(); killed = KillChildren()) {
    for (const pid_t pid : killed) waitpid(pid, nullptr, 0);
  }
}

std::size_t BytesWaiting(const UniqueFd& pipe) {
  int count = 0;
  ioctl(pipe.get(), FIONREAD, &count);
  return count;
}

struct Pipe {
  bool Open() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return false;
    read_end = UniqueFd(ends[0]);
    write_end = UniqueFd(ends[1]);
    return true;
  }

  UniqueFd read_end;
  UniqueFd write_end;
};

class Command {
 public:
  // Returns an errno.
  int Start(Fields words) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    deaths_ = UniqueFd(signalfd(-1, &signals, SFD_CLOEXEC));
    if (!deaths_ || !in_.Open() || !out_.Open() || !err_.Open()) return errno;
    fcntl(in_.write_end.get(), F_SETFL, O_NONBLOCK);

    int error = Spawn(words);
    if (error == ENOEXEC) {  // A script without "#!".
      words.insert(words.begin(), {"/bin/sh", "-c", "exec \"$@\"", "sh"});
      error = Spawn(words);
    }
    out_.write_end = {};
    err_.write_end = {};
    return error;
  }

  void Attend() {
    while (!status_ || ((out_.read_end || err_.read_end) && Clock::now() < give_up_)) {
      if (Step()) continue;
      if (!status_) kill(-pid_, SIGKILL);
      return KillDescendants();
    }
    Drain(out_.read_end, Kind::kStdout);
    Drain(err_.read_end, Kind::kStderr);
    Send(Kind::kExit, Pack({std::to_string(WIFEXITED(*status_) ? WEXITSTATUS(*status_) : 0),
                            std::to_string(WIFSIGNALED(*status_) ? WTERMSIG(*status_) : 0),
                            std::to_string(fed_ - std::min(fed_, BytesWaiting(in_.read_end)))}));
  }

 private:
  int Spawn(Fields& words) {
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in_.read_end.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, out_.write_end.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err_.write_end.get(), STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
    const int error = posix_spawnp(&pid_, argv[0], &actions, &attributes, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
  }

  // False once the channel is closed.
  bool Step() {
    const bool wants_input = input_.empty() && in_.write_end;
    std::array fds{pollfd{kChannelFd, static_cast<short>(POLLRDHUP | (wants_input ? POLLIN : 0))},
                   pollfd{input_.empty() ? -1 : in_.write_end.get(), POLLOUT},
                   pollfd{out_.read_end.get(), POLLIN}, pollfd{err_.read_end.get(), POLLIN},
                   pollfd{deaths_.get(), POLLIN}};
    constexpr int kGraceStepMs = 50;
    if (poll(fds.data(), fds.size(), status_ ? kGraceStepMs : -1) < 0) return errno == EINTR;
    if ((fds[0].revents & ~POLLIN) != 0) return false;
    if (fds[0].revents != 0 && !TakeInput()) return false;
    if (!input_.empty()) Feed();
    if (fds[2].revents != 0) Forward(out_.read_end, Kind::kStdout);
    if (fds[3].revents != 0) Forward(err_.read_end, Kind::kStderr);
    if (fds[4].revents != 0) Reap();
    return true;
  }

  bool TakeInput() {
    std::optional<Message> message = Receive();
    if (!message) return false;
    input_ = std::move(message->payload);
    if (input_.empty()) in_.write_end = {};
    return true;
  }

  // The read end stays open here too, so that what the command leaves in the pipe can be counted.
  void Feed() {
    const ssize_t count = write(in_.write_end.get(), input_.data(), input_.size());
    if (count <= 0) return;
    input_.erase(0, count);
    fed_ += count;
  }

  std::size_t Forward(UniqueFd& pipe, Kind kind) {
    const ssize_t count = read(pipe.get(), buffer_.data(), buffer_.size());
    if (count <= 0) {
      pipe = {};
      return 0;
    }
    Send(kind, {buffer_.data(), static_cast<std::size_t>(count)});
    return count;
  }

  // A slow reader can use up the grace, and must still get all that the command wrote.
  void Drain(UniqueFd& pipe, Kind kind) {
    if (!pipe) return;
    for (std::size_t left = BytesWaiting(pipe); left > 0 && pipe;) {
      left -= std::min(left, Forward(pipe, kind));
    }
  }

  void Reap() {
    signalfd_siginfo notice{};
    if (read(deaths_.get(), &notice, sizeof notice) < 0) return;
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended != pid_ || status_) continue;
      status_ = status;
      give_up_ = After(kGrace);
    }
  }

  Pipe in_;
  Pipe out_;
  Pipe err_;
  UniqueFd deaths_;
  pid_t pid_ = 0;
  std::optional<int> status_;
  Deadline give_up_ = kNever;
  std::string input_;
  std::size_t fed_ = 0;
  std::array<char, kLargestPayload> buffer_;
};

void HangUp(int /*signal*/) { shutdown(kChannelFd, SHUT_RDWR); }

}  // namespace

void ServeCommand(const Fields& request) {
  constexpr std::ptrdiff_t kFirstWord = 4;
  if (chdir(request[0].c_str()) != 0) {
    Send(Kind::kNoDirectory, Pack({std::to_string(errno)}));
    return;
  }
  umask(ToNumber(request[1]));
  // A link can drop without a word, and the time limit must hold even then.
  for (const int number : {SIGALRM, SIGTERM, SIGHUP, SIGINT}) std::signal(number, HangUp);
  alarm(ToNumber(request[2]));
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  const auto words_end = request.begin() + kFirstWord + ToNumber(request[3]);
  Fields variables(words_end, request.end());
  setenv("PWD", request[0].c_str(), 1);
  for (std::string& variable : variables) putenv(variable.data());

  Command command;
  if (const int error = command.Start({request.begin() + kFirstWord, words_end})) {
    Send(Kind::kNoProgram, Pack({std::to_string(error)}));
    return;
  }
  command.Attend();
}

}  // namespace shunt::runtime::remote
