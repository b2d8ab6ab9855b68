#pragma once

#include "runtime/sandbox/broker/call.h"

// The broker's answers, one for each family of system calls. Each takes the arguments of the
// family's most general call, and fails as that does.

namespace shunt::runtime::sandbox {

// status_calls.cc
Result<Answer> Stat(SystemCall& call, int directory, Address path, Address buffer, int flags);
Result<Answer> StatOpenFile(SystemCall& call, int fd, Address buffer);
Result<Answer> Access(SystemCall& call, int directory, Address path, int wanted, int flags);
Result<Answer> ReadLink(SystemCall& call, int directory, Address path, Address buffer, int size);
Result<Answer> StatFileSystem(SystemCall& call, std::optional<Address> path, Address buffer);
Result<Answer> ListEntries(SystemCall& call, int fd, Address buffer, std::uint32_t size);

// open_calls.cc
Result<Answer> Open(SystemCall& call, int directory, Address path, int flags, int mode);
Result<Answer> MakeMemoryFile(SystemCall& call, int flags);
Result<Answer> Lock(SystemCall& call, int fd);
Result<Answer> Control(SystemCall& call, int fd, int command, int argument);

// change_calls.cc
Result<Answer> MakeDirectory(SystemCall& call, int directory, Address path, int mode);
Result<Answer> MakeNode(SystemCall& call, int directory, Address path, int mode);
Result<Answer> Remove(SystemCall& call, int directory, Address path, int flags);
Result<Answer> Rename(SystemCall& call, int from_directory, Address from, int to_directory,
                      Address to, int flags);
Result<Answer> Link(SystemCall& call, int from_directory, Address from, int to_directory,
                    Address to, int flags);
Result<Answer> Symlink(SystemCall& call, Address target, int directory, Address path);
Result<Answer> Truncate(SystemCall& call, Address path, std::int64_t size);

// attribute_calls.cc. Without a path, `fd` is the file itself.
struct Target {
  int fd;
  std::optional<Address> path;
  int flags = 0;
};
enum class TimeFormat : std::uint8_t { kNanoseconds, kMicroseconds, kSeconds };
Result<Answer> SetMode(SystemCall& call, const Target& target, int mode);
Result<Answer> SetOwner(SystemCall& call, const Target& target, int user, int group);
Result<Answer> SetTimes(SystemCall& call, const Target& target, Address times, TimeFormat format);

// process_calls.cc
Result<Answer> GetDirectory(SystemCall& call, Address buffer, std::uint64_t size);
Result<Answer> ChangeDirectory(SystemCall& call, const PathAt& at);
Result<Answer> NameSystem(SystemCall& call, Address buffer);
// Stores the session's user, or its group, at each of the first `count` arguments.
Result<Answer> GetIds(SystemCall& call, std::size_t count);
Result<Answer> SetIds(SystemCall& call, std::size_t count);
Result<Answer> GetGroups(SystemCall& call, int size, Address buffer);
Result<Answer> Signal(SystemCall& call, pid_t target, int signal);
// Lets the call go on if `target` is one of the command's own threads.
Result<Answer> ActOn(SystemCall& call, pid_t target);

// exec_calls.cc
Result<Answer> PrepareExec(SystemCall& call, int directory, Address path, Address words, int flags);
// Checks that the kernel has loaded what was admitted, and gives it the admitted words. Returns the
// new stack pointer.
Result<Address> FinishExec(World& world, pid_t process, pid_t thread, Address stack);

// socket_calls.cc
enum class SocketEnd : bool { kLocal, kPeer };
Result<Answer> MakeSocket(SystemCall& call, int family, int type, int protocol);
Result<Answer> MakeSocketPair(SystemCall& call, int family, int type, Address numbers);
Result<Answer> Bind(SystemCall& call, int fd, Address name, int size);
Result<Answer> Listen(SystemCall& call, int fd);
Result<Answer> Connect(SystemCall& call, int fd, Address name, int size);
Result<Answer> Accept(SystemCall& call, int fd, Address name, Address size, int flags);
Result<Answer> GetSocketName(SystemCall& call, int fd, Address name, Address size, SocketEnd end);
Result<Answer> SetSocketOption(SystemCall& call, int fd, int level, int option);
Result<Answer> GetSocketOption(SystemCall& call, int fd, int level, int option, Address value,
                               Address size);

}  // namespace shunt::runtime::sandbox
