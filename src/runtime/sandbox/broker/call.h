#pragma once

#include <linux/seccomp.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/io/named_pipe.h"
#include "runtime/runtime.h"
#include "runtime/sandbox/broker/growth.h"
#include "runtime/sandbox/broker/own_files.h"
#include "runtime/sandbox/broker/socket_files.h"
#include "runtime/sandbox/broker/sockets.h"
#include "vfs/burst.h"

namespace shunt::runtime::sandbox {

// What a command runs on. All that it refers to outlives the command.
struct Setting {
  Files files;
  const Mount& system;
  net::Network network;
  std::string_view agent_id;
  ChildGate* children = nullptr;  // Null if nothing judges them.
  // For /dev/shm, and all else in RAM that counts as the command's memory.
  std::shared_ptr<StorageAccount> scratch;
  // Writes to the command's stderr.
  std::function<void(std::string_view)> report;
  std::string worker_directory;  // Empty for the usual one.
};

// All that the broker keeps for one command, in place of the kernel. One task uses it.
struct World {
  explicit World(const Setting& command_setting);

  // The session's files with the command's own, from `cwd`.
  Files FilesAt(std::string_view cwd);

  const Setting setting;
  pid_t asker = 0;
  Guests guests;
  OpenFiles open_files{guests};
  OwnFiles own_files;
  SocketFiles socket_files;
  std::set<std::shared_ptr<NamedPipe>> named_pipes;  // Those that it has opened.
  Sockets sockets{guests, setting.network};
  Growth growth;
  // Made anew with each tick, so that an idle program holds no directory open.
  std::optional<Burst> burst{std::in_place};
  // The command's own words are admitted already, and the first process has yet to execute them.
  bool is_starting = true;
  // Something has happened that a waiting call may have waited for.
  bool may_wake = false;
};

// The answer to a call that does not fail.
struct Answer {
  enum class Kind : std::uint8_t {
    kValue,
    kDescriptor,  // The program gets `fd`, and its number there.
    kGoOn,        // The kernel makes the call. Only for one that reads no path and no address.
    kLater,       // It is tried again, and then finds this answer in SystemCall::earlier.
  };

  Answer(std::int64_t result = 0) : value(result) {}
  static Answer Of(Kind kind, std::int64_t value = 0, UniqueFd fd = {});
  // `flags` may hold O_CLOEXEC.
  static Answer Descriptor(UniqueFd fd, int flags);

  Kind kind = Kind::kValue;
  std::int64_t value;
  UniqueFd fd;
  std::shared_ptr<NamedPipeEnd> pipe_end;  // That waits for the other end.
};

// A path in a call, with the directory that it starts from.
struct PathAt {
  std::string cwd;
  std::string path;
};

// One stopped system call.
class SystemCall {
 public:
  // Puts a descriptor into the process, at `number` unless that is negative. Returns its number.
  using Install = std::function<Expected<int>(int fd, int flags, int number)>;

  SystemCall(World& its_world, const seccomp_notif& request, Memory its_memory, Install installer);

  int number() const { return data_.nr; }
  std::uint64_t Word(std::size_t index) const { return data_.args[index]; }
  int Int(std::size_t index) const { return static_cast<int>(data_.args[index]); }

  // `directory` is a descriptor or AT_FDCWD.
  Expected<PathAt> ReadPath(int directory, Address path);
  Expected<PathAt> Locate(int directory, std::string path);
  // The files as this process sees them. `at` must outlive them.
  Files FilesFor(const PathAt& at);
  // The paths that the last operation on those files resolved.
  const std::vector<std::string>& reached() const { return reached_; }

  // Null for what is not the workspace's: a pipe, a socket, a device or a system file.
  Expected<OpenFile*> FindOpenFile(int fd);

  World& world;
  const pid_t thread;
  Guest& guest;
  const Memory memory;
  const Install install;
  Answer* earlier = nullptr;

 private:
  const seccomp_data data_;
  std::vector<std::string> reached_;
};

// Decodes the call and answers it. A Stop passes through.
Expected<Answer> Dispatch(SystemCall& call);

inline Expected<Answer> Done(Expected<void> outcome) {
  SHUNT_TRY(std::move(outcome));
  return Answer();
}

}  // namespace shunt::runtime::sandbox
