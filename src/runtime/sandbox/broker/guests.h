#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include <compare>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/io/unique_fd.h"
#include "base/result.h"
#include "runtime/sandbox/broker/memory.h"
#include "runtime/sandbox/broker/shortcut.h"
#include "toolkit/process_list.h"
#include "vfs/directory_moves.h"

namespace shunt::runtime::sandbox {

// What the kernel knows a file by.
struct HostId {
  static HostId Of(const struct stat& status) { return {status.st_dev, status.st_ino}; }
  static HostId Of(int fd);
  auto operator<=>(const HostId&) const = default;

  std::uint64_t device = 0;
  std::uint64_t inode = 0;
};

// What a process runs.
struct Image {
  std::string executable;          // Free of links.
  std::string path;                // As it was named.
  std::vector<std::string> words;  // As the program gets them.
  // As rules see them: a script has its own, and not its interpreter's.
  std::vector<std::string> judged_words;
  HostId id;  // Of what the kernel is to load.
  // It is the `env` of a script that is on the allow list.
  bool lists_next = false;
  bool loads_shortcut = false;
};

// One process of a command. The kernel's directory and umask for it mean nothing.
struct Guest {
  pid_t id = 0;
  std::string cwd;
  std::uint32_t umask = 0;
  std::shared_ptr<const Image> image;
  std::vector<std::string> refused_words;  // A search of PATH must not be judged again and again.
  Address program_break = 0;               // Where it last put the end of its heap.
  std::shared_ptr<Shortcut> shortcut;      // If it has asked for one since it last executed.
};

// The processes and threads of one command, as the worker has announced them.
class Guests final : public RealProcesses {
 public:
  void AddFirst(Guest first);
  void AddChild(pid_t parent, pid_t child, bool is_thread);
  void Remove(pid_t thread);
  void SetImage(Guest& guest, Image image);

  // Null for any other thread.
  Guest* Find(pid_t thread) const;
  // Also counts a process that has ended, and that one of these has yet to wait for.
  bool Includes(pid_t thread) const;
  std::vector<pid_t> Processes() const;
  std::vector<pid_t> Threads() const;
  std::vector<pid_t> ThreadsOf(const Guest& guest) const;
  std::size_t thread_count() const { return threads_.size(); }

  // Good until the next call on this object.
  Expected<Memory> MemoryOf(pid_t thread);
  bool HasMemoryOf(pid_t thread) const { return memories_.contains(Find(thread)->id); }
  void ForgetMemory(const Guest& guest) { memories_.erase(guest.id); }

  void ExpectImage(pid_t thread, Image image) { expected_[thread] = std::move(image); }
  std::optional<Image> TakeExpectedImage(pid_t thread);

  void Renamed(std::string_view from, std::string_view to);
  // All that their descriptors refer to. One that moves during the look may be missed. Any thread
  // may call this one.
  std::set<HostId> ListHeldFiles() const;

  std::vector<ProcessInfo> Describe() const override;
  bool Signal(int pid, int number) const override;

 private:
  mutable std::mutex mutex_;  // For changes to `threads_`, and for other threads that read it.
  std::map<pid_t, std::shared_ptr<Guest>> threads_;
  std::map<pid_t, UniqueFd> memories_;  // Of a few processes.
  std::map<pid_t, Image> expected_;
  pid_t first_ = 0;
};

// Where the host shows one of a thread's descriptors.
std::string DescriptorPath(pid_t thread, int fd);
Expected<struct stat> StatDescriptor(pid_t thread, int fd);
// The names in a directory of the host's /proc.
std::vector<std::string> ListProcDirectory(const std::string& path);

}  // namespace shunt::runtime::sandbox
