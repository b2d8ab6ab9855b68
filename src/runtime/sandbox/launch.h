#pragma once

#include <memory>
#include <string>

#include "runtime/runtime.h"
#include "runtime/sandbox/broker/broker.h"
#include "runtime/sandbox/layout.h"
#include "toolkit/process.h"

namespace shunt::runtime::sandbox {

// Runs commands in the boxes of an engine. Thread-safe.
class ProgramRunner {
 public:
  struct Job {
    const Process& process;
    std::string path;  // Of its program.
    // With none, it sees an empty /tmp.
    std::optional<Files> files;
    std::string_view agent_id;
    ChildGate* children = nullptr;
    const net::Network* network = nullptr;  // With none, it has only a loopback of its own.
    ProcessList* processes = nullptr;
  };

  // `layout` and `workers` outlive it.
  ProgramRunner(const Layout& layout, Workers& workers);

  // However this returns or throws, the command's processes are gone. Throws Unreachable if no
  // sandbox can be made.
  Outcome Run(const Job& job) const;

 private:
  std::unique_ptr<Box> MakeBox() const;
  // Null if the job needs a fresh interpreter, or is none.
  std::unique_ptr<Box> TakeWarmBox(const Job& job, const std::string& kind) const;
  std::unique_ptr<Box> WarmUp(const std::string& path) const;
  // Destroys the box unless the command ends by itself.
  Outcome RunIn(std::unique_ptr<Box>& box, const Job& job, bool is_warm_up = false) const;

  const Layout& layout_;
  Workers& workers_;
  BoxPool& pool_;
};

}  // namespace shunt::runtime::sandbox
