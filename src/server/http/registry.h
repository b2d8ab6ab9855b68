#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "server/http/log.h"
#include "server/http/opener.h"

namespace shunt::server::http {

// The workspaces that are open in this process. One stays open for as long as a handle from here
// is held. Thread-safe. It throws Failure and std::exception.
class Registry {
 public:
  using Make = std::function<WorkspacePtr(const LeasePtr&)>;

  Registry(const Options& options, ServerStore& store, const Opener& opener, const Log& log)
      : options_(options), store_(store), opener_(opener), log_(log) {}

  // It does not wait. None unless the workspace is open.
  std::optional<std::string> SecretOf(const std::string& id);
  std::size_t open_count();

  // Null unless it is open here.
  WorkspacePtr FindOpen(const std::string& id);
  // Null if there is none, or a peer has it. `adopts` takes this machine's folders for its own.
  WorkspacePtr Open(const std::string& id, bool adopts = false);
  // Null if the id is taken.
  WorkspacePtr Create(const std::string& id, const Make& make);
  // False if a peer has it.
  bool Delete(const std::string& id);

  // Unloads the idle and the lost, and deletes the expired. Only one thread calls it.
  void Tend();
  // Closes those whose requests end within a moment. Returns whether any is left.
  bool CloseUnused();
  // Cancels what still runs. Nothing opens afterwards.
  void CloseAll();

 private:
  struct Slot {
    WorkspacePtr hosted;
    bool is_reserved = true;  // Someone is opening or closing it, and others wait.
    int users = 0;
    Deadline last_use = Clock::now();
  };
  using SlotPtr = std::shared_ptr<Slot>;
  using Lock = std::unique_lock<std::mutex>;

  // Its slot once that is not reserved, or null. A lost workspace is closed first.
  SlotPtr Await(Lock& lock, const std::string& id);
  WorkspacePtr Hold(const SlotPtr& slot, bool is_use);
  WorkspacePtr Fill(Lock& lock, const std::string& id, const std::function<WorkspacePtr()>& open);
  std::vector<SlotPtr> ReserveAll();
  void Unreserve(Slot& slot);
  // The caller has reserved it.
  void Shut(const SlotPtr& slot, bool removes = false);
  void ShutAside(const SlotPtr& slot);
  void Vacate(const std::string& id);
  bool TendOne(const SlotPtr& slot);
  bool Remove(const std::string& id, bool only_if_expired);

  const Options& options_;
  ServerStore& store_;
  const Opener& opener_;
  const Log& log_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, SlotPtr> slots_;
  bool is_closed_ = false;
};

}  // namespace shunt::server::http
