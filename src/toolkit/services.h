#pragma once

// What a line gives each of its commands. The line owns all of it, and outlives them.

#include <string>
#include <string_view>
#include <vector>

#include "toolkit/process.h"

namespace shunt {

namespace net {
struct Network;
}

class ProcessList;
class Workers;
struct Command;

// The one way to start a command, for the shell and for wrappers alike. Thread-safe.
class Launcher {
 public:
  // Finds argv[0], admits it and runs it to its end in a task of its own. Returns its status, which
  // is 126 after a refusal. If it cannot start, nothing is printed and the error is that of
  // execve(2): ENOENT (status 127 by convention), EACCES or EISDIR (126).
  Expected<int> Run(const Process& process) {
    std::string file;
    return RunHashed(process, file);
  }
  // For the shell's `hash`. If PATH leads to a file of the workspace, `file` gets its path. If it
  // holds one already, PATH is not searched.
  virtual Expected<int> RunHashed(const Process& process, std::string& file) = 0;

 protected:
  ~Launcher() = default;
};

// The commands that the session may run, for those that only look, such as `which`. Thread-safe.
class CommandCatalog {
 public:
  // The paths of every program called `name` in `search_path`, best first.
  virtual std::vector<std::string> Locate(std::string_view name, std::string_view search_path,
                                          const Files& files) = 0;
  // The spec of an in-process command, or null.
  virtual const Command* FindSpec(std::string_view name) = 0;
  // Every name that runs without a file in the workspace, sorted.
  virtual std::vector<std::string> CommandNames() = 0;

 protected:
  ~CommandCatalog() = default;
};

struct Services {
  // For a program that may read files, and start nothing.
  static Services OnlyFiles(FileSystem& files);

  Launcher& launcher;
  CommandCatalog& catalog;
  FileSystem& files;
  Workers* workers;  // For a command whose engine cannot be interrupted. Null where none may run.
  const net::Network* network = nullptr;  // Null for a policy's program.
  ProcessList* processes = nullptr;       // Likewise.
};

}  // namespace shunt
