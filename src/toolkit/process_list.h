#pragma once

// A session's shells and commands, as `ps` and `kill` see them.

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace shunt {

struct ProcessInfo {
  int pid = 0;
  int parent_pid = 0;
  int group = 0;
  std::string name;  // Of its program or script, without a directory.
  std::vector<std::string> words;
  std::chrono::duration<double> age{};
  int niceness = 0;
  // Only a real process has these.
  int own_pid = 0;  // What getpid() tells it.
  char state = 'S';
  std::chrono::duration<double> processor_time{};
  std::uint64_t mapped_bytes = 0;
  std::uint64_t resident_bytes = 0;
};

// The host's processes that one command consists of, under the host's numbers. Thread-safe.
class RealProcesses {
 public:
  // The first is the command's own.
  virtual std::vector<ProcessInfo> Describe() const = 0;
  // False if `pid` is not one of them.
  virtual bool Signal(int pid, int number) const = 0;

 protected:
  ~RealProcesses() = default;
};

// Thread-safe. "The caller" is the command whose task is the current one.
class ProcessList {
 public:
  // By number. It first gives jobs that have just been started or signalled a moment to settle.
  virtual std::vector<ProcessInfo> List() = 0;
  // False if there is no such process.
  virtual bool Signal(int pid, int number) = 0;
  virtual int PidOfCaller() = 0;
  // Makes the caller the leader of a new process group.
  virtual void StartGroup() = 0;
  // Lists these for the caller, until it passes null.
  virtual void ShowRealProcesses(const RealProcesses* processes) = 0;

 protected:
  ~ProcessList() = default;
};

}  // namespace shunt
