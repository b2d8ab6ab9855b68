#pragma once

#include "runtime/sandbox/broker/call.h"

// The broker's answers, one for each family of system calls. Each takes the arguments of the
// family's most general call, and fails as that does.

namespace shunt::runtime::sandbox {

// status_calls.cc
Expected<struct stat> StatusAt(SystemCall& call, int directory, std::string path, int flags);
Expected<Answer> Stat(SystemCall& call, int directory, Address path, Address buffer, int flags);
Expected<Answer> StatOpenFile(SystemCall& call, int fd, Address buffer);
// Lets the process answer that itself for the file just opened, if only the owner needs a change.
void NoteOpenedFile(SystemCall& call);
Expected<Answer> Access(SystemCall& call, int directory, Address path, int wanted, int flags);
Expected<Answer> ReadLink(SystemCall& call, int directory, Address path, Address buffer, int size);
Expected<Answer> StatFileSystem(SystemCall& call, std::optional<Address> path, Address buffer);
Expected<Answer> ListEntries(SystemCall& call, int fd, Address buffer, std::uint32_t size);

// survey_call.cc
Expected<Answer> AnswerSurvey(SystemCall& call, std::uint64_t count);

// open_calls.cc
Expected<Answer> Open(SystemCall& call, int directory, Address path, int flags, int mode);
Expected<Answer> MakeMemoryFile(SystemCall& call, int flags);
Expected<Answer> Lock(SystemCall& call, int fd);
Expected<Answer> Control(SystemCall& call, int fd, int command, int argument);

// change_calls.cc
Expected<Answer> MakeDirectory(SystemCall& call, int directory, Address path, int mode);
Expected<Answer> MakeNode(SystemCall& call, int directory, Address path, int mode);
Expected<Answer> Remove(SystemCall& call, int directory, Address path, int flags);
Expected<Answer> Rename(SystemCall& call, int from_directory, Address from, int to_directory,
                        Address to, int flags);
Expected<Answer> Link(SystemCall& call, int from_directory, Address from, int to_directory,
                      Address to, int flags);
Expected<Answer> Symlink(SystemCall& call, Address target, int directory, Address path);
Expected<Answer> Truncate(SystemCall& call, Address path, std::int64_t size);

// attribute_calls.cc. Without a path, `fd` is the file itself.
struct Target {
  int fd;
  std::optional<Address> path;
  int flags = 0;
};
enum class TimeFormat : std::uint8_t { kNanoseconds, kMicroseconds, kSeconds };
Expected<Answer> SetMode(SystemCall& call, const Target& target, int mode);
Expected<Answer> SetOwner(SystemCall& call, const Target& target, int user, int group);
Expected<Answer> SetTimes(SystemCall& call, const Target& target, Address times, TimeFormat format);

// process_calls.cc
Expected<Answer> GetDirectory(SystemCall& call, Address buffer, std::uint64_t size);
Expected<Answer> ChangeDirectory(SystemCall& call, const PathAt& at);
Expected<Answer> NameSystem(SystemCall& call, Address buffer);
// Stores the session's user, or its group, at each of the first `count` arguments.
Expected<Answer> GetIds(SystemCall& call, std::size_t count);
Expected<Answer> SetIds(SystemCall& call, std::size_t count);
Expected<Answer> GetGroups(SystemCall& call, int size, Address buffer);
Expected<Answer> Signal(SystemCall& call, pid_t target, int signal);
// Lets the call go on if `target` is one of the command's own threads.
Expected<Answer> ActOn(SystemCall& call, pid_t target);

// exec_calls.cc
Expected<Answer> PrepareExec(SystemCall& call, int directory, Address path, Address words,
                             int flags);
// Checks that the kernel has loaded what was admitted, and gives it the admitted words. Returns the
// new stack pointer.
Expected<Address> FinishExec(World& world, pid_t process, pid_t thread, Address stack);

// growth_calls.cc
Expected<Answer> MoveBreak(SystemCall& call, Address end);
Expected<Answer> Map(SystemCall& call, std::uint64_t size, int protection, int flags);
Expected<Answer> Remap(SystemCall& call, std::uint64_t old_size, std::uint64_t size);

// socket_calls.cc and connection_calls.cc
enum class SocketEnd : bool { kLocal, kPeer };
Expected<Answer> MakeSocket(SystemCall& call, int family, int type, int protocol);
Expected<Answer> MakeSocketPair(SystemCall& call, int family, int type, Address numbers);
Expected<Answer> Bind(SystemCall& call, int fd, Address name, int size);
Expected<Answer> Listen(SystemCall& call, int fd);
Expected<Answer> Connect(SystemCall& call, int fd, Address name, int size);
Expected<Answer> Accept(SystemCall& call, int fd, Address name, Address size, int flags);
Expected<Answer> GetSocketName(SystemCall& call, int fd, Address name, Address size, SocketEnd end);
Expected<Answer> SetSocketOption(SystemCall& call, int fd, int level, int option, Address value);
Expected<Answer> GetSocketOption(SystemCall& call, int fd, int level, int option, Address value,
                                 Address size);

}  // namespace shunt::runtime::sandbox
