#pragma once

#include <sys/types.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/unique_fd.h"
#include "base/result.h"
#include "base/tasks/clock.h"

namespace shunt {

// How a child ended.
struct ChildExit {
  // "exited with status 3", or "was killed by SIGSEGV".
  std::string Describe() const;

  int status = 0;
  int signal = 0;
  std::string errors;  // The start of what it wrote to stderr.
};

// A process of the host whose stdin and stdout are one socket to us. It inherits no variable,
// descriptor or signal setting, and the terminal's signals do not reach it. The kernel kills it
// when this object or our process is gone. One task uses it at a time.
class Child {
 public:
  // The child must keep this descriptor open: its other end closing is what kills it.
  static constexpr int kLifelineFd = 3;
  static constexpr int kExtraFd = 4;

  struct Options {
    std::vector<std::string> argv;  // The first is the program's path.
    std::vector<std::string> env;   // NAME=VALUE.
    std::vector<int> extra_fds;     // They appear in the child from kExtraFd on. At most two.
    // It notices our end through one of those, and has work to do then, so the kernel leaves it be.
    bool ends_by_itself = false;
  };

  static Expected<std::unique_ptr<Child>> Start(const Options& options);
  ~Child() { Reap(); }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // These two wait through base/tasks/wait.h. Once the child has gone, they return false and 0.
  bool Write(std::string_view bytes);
  std::size_t Read(std::span<char> buffer);
  // Whether Read() would return at once, waiting for that no later than `until`.
  bool WaitReadable(Deadline until);

  bool IsRunning();
  // Kills the child if it still runs, and collects it.
  ChildExit Finish();

  // For a caller that must not block in Write().
  int socket() const { return socket_.get(); }
  pid_t pid() const { return pid_; }

 private:
  Child() = default;
  void Reap();

  pid_t pid_ = -1;
  bool reaped_ = true;
  int wait_status_ = 0;
  UniqueFd socket_;
  UniqueFd errors_;
  UniqueFd lifeline_;
};

}  // namespace shunt
