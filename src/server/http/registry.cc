#include "server/http/registry.h"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>

#include "base/scope_exit.h"
#include "base/tasks/thread_pool.h"
#include "base/unix_time.h"
#include "shunt/hosting.h"

namespace shunt::server::http {

std::optional<std::string> Registry::SecretOf(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = slots_.find(id);
  if (found == slots_.end() || found->second->hosted == nullptr) return std::nullopt;
  const HostedWorkspace& hosted = *found->second->hosted;
  return hosted.journal->is_lost() ? std::nullopt : std::optional(hosted.record.secret);
}

std::size_t Registry::open_count() {
  const std::lock_guard lock(mutex_);
  return slots_.size();
}

Registry::SlotPtr Registry::Await(Lock& lock, const std::string& id) {
  while (true) {
    if (is_closed_) throw Unavailable("the server is stopping");
    const auto found = slots_.find(id);
    if (found == slots_.end()) return nullptr;
    SlotPtr slot = found->second;
    if (slot->is_reserved) {
      changed_.wait(lock);
    } else if (slot->hosted->journal->is_lost()) {
      slot->is_reserved = true;
      lock.unlock();
      Shut(slot);
      lock.lock();
    } else {
      return slot;
    }
  }
}

// The caller has the lock.
WorkspacePtr Registry::Hold(const SlotPtr& slot, bool is_use) {
  ++slot->users;
  if (is_use) slot->hosted->NoteUse();
  return {slot->hosted.get(), [this, slot, is_use](HostedWorkspace* hosted) {
            if (is_use) hosted->NoteUse();
            const std::lock_guard lock(mutex_);
            if (is_use) slot->last_use = Clock::now();
            if (--slot->users == 0 && slot->is_reserved) changed_.notify_all();
          }};
}

WorkspacePtr Registry::FindOpen(const std::string& id) {
  Lock lock(mutex_);
  const SlotPtr slot = Await(lock, id);
  return slot != nullptr ? Hold(slot, /*is_use=*/true) : nullptr;
}

void Registry::Vacate(const std::string& id) {
  SlotPtr last_owner;
  const std::lock_guard lock(mutex_);
  last_owner = slots_.extract(id).mapped();
  changed_.notify_all();
}

WorkspacePtr Registry::Fill(Lock& lock, const std::string& id,
                            const std::function<WorkspacePtr()>& open) {
  const SlotPtr slot = slots_[id] = std::make_shared<Slot>();
  lock.unlock();
  WorkspacePtr opened;
  {
    const ScopeExit undo([&] {
      if (opened == nullptr) Vacate(id);
    });
    opened = open();
  }
  if (opened == nullptr) return nullptr;
  lock.lock();
  slot->hosted = std::move(opened);
  slot->is_reserved = false;
  changed_.notify_all();
  return Hold(slot, /*is_use=*/true);
}

WorkspacePtr Registry::Open(const std::string& id, bool adopts) {
  Lock lock(mutex_);
  if (const SlotPtr slot = Await(lock, id)) return Hold(slot, /*is_use=*/true);
  return Fill(lock, id, [&]() -> WorkspacePtr {
    std::optional<ServerStore::Claimed> claimed = store_.Claim(id);
    if (!claimed) return nullptr;
    if (adopts) claimed->record.folders.clear();
    try {
      return opener_.Open(std::move(claimed->record), claimed->lease);
    } catch (...) {
      const Failure failure = CurrentFailure();
      claimed->lease->Release();
      if (failure.status == 503) throw;
      const std::string why =
          fmt::format("workspace '{}' is not served, and is left alone: {}", id, failure.detail);
      log_.Warn(why);
      throw Failure{409, why};
    }
  });
}

WorkspacePtr Registry::Create(const std::string& id, const Make& make) {
  Lock lock(mutex_);
  if (Await(lock, id) != nullptr) return nullptr;
  return Fill(lock, id, [&]() -> WorkspacePtr {
    const LeasePtr lease = store_.Create(id);
    if (lease == nullptr) return nullptr;
    try {
      return make(lease);
    } catch (...) {
      const ScopeExit release([&] { lease->Release(); });
      if (lease->is_held()) lease->Remove();
      throw;
    }
  });
}

bool Registry::Delete(const std::string& id) { return Remove(id, /*only_if_expired=*/false); }

bool Registry::Remove(const std::string& id, bool only_if_expired) {
  Lock lock(mutex_);
  if (const SlotPtr slot = Await(lock, id)) {
    if (only_if_expired) return false;
    slot->is_reserved = true;
    lock.unlock();
    Shut(slot, /*removes=*/true);
    return true;
  }
  bool is_removed = false;
  Fill(lock, id, [&]() -> WorkspacePtr {
    const std::optional<ServerStore::Claimed> claimed = store_.Claim(id);
    if (!claimed) return nullptr;
    const ScopeExit release([&] { claimed->lease->Release(); });
    // A peer may have used it just now.
    const std::int64_t end = only_if_expired ? store_.catalog().IdleUntil(id) : 0;
    is_removed = !only_if_expired || (end != 0 && end < UnixMilliseconds());
    if (is_removed) claimed->lease->Remove();
    return nullptr;
  });
  return is_removed;
}

void Registry::Shut(const SlotPtr& slot, bool removes) {
  constexpr std::chrono::seconds kTimeToAnswer{2};
  HostedWorkspace& hosted = *slot->hosted;
  const ScopeExit vacate([&] {
    hosted.journal->lease->Release();
    Vacate(hosted.record.id);
  });
  Hosting::Interrupt(hosted.workspace);
  Lock lock(mutex_);
  changed_.wait_for(lock, kTimeToAnswer, [&] { return slot->users == 0; });
  lock.unlock();
  try {
    hosted.Close();
    hosted.journal->Check();
  } catch (const std::exception& error) {
    log_.Warn(fmt::format("workspace '{}' goes back to its last saved state: {}", hosted.record.id,
                          error.what()));
  }
  if (removes) hosted.journal->lease->Remove();
}

void Registry::ShutAside(const SlotPtr& slot) {
  RunOnPoolOrHere([this, slot] { Shut(slot); });
}

void Registry::Unreserve(Slot& slot) {
  const std::lock_guard lock(mutex_);
  slot.is_reserved = false;
  changed_.notify_all();
}

// Returns whether it has been closed.
bool Registry::TendOne(const SlotPtr& slot) {
  Lock lock(mutex_);
  if (slot->is_reserved) return false;
  HostedWorkspace& hosted = *slot->hosted;
  if (slot->users > 0) hosted.NoteUse();
  const bool has_expired = slot->users == 0 && hosted.has_expired();
  const bool is_unused =
      slot->users == 0 && store_.is_durable() &&
      Clock::now() - slot->last_use > std::chrono::duration<double>(options_.unload_after);
  if (!has_expired && !is_unused && !hosted.journal->is_lost()) {
    const WorkspacePtr held = Hold(slot, /*is_use=*/false);
    lock.unlock();
    held->Tend();
    return false;
  }
  slot->is_reserved = true;
  slot->last_use = Clock::now();
  lock.unlock();
  if (hosted.journal->is_lost()) {
    ShutAside(slot);
  } else if (has_expired || Hosting::IsIdle(hosted.workspace)) {
    Shut(slot, /*removes=*/has_expired);
    log_.Note(has_expired ? "expired" : "unloaded", {{"workspace_id", hosted.record.id}});
  } else {
    Unreserve(*slot);
    return false;
  }
  return true;
}

void Registry::Tend() {
  const auto attempt = [this](const std::function<void()>& step) {
    try {
      step();
    } catch (...) {
      if (const Failure failure = CurrentFailure(); failure.status != 503)
        log_.Warn(failure.detail);
    }
  };
  std::vector<SlotPtr> slots;
  Lock lock(mutex_);
  for (const auto& [id, slot] : slots_) slots.push_back(slot);
  lock.unlock();
  bool has_freed = false;
  for (const SlotPtr& slot : slots) attempt([&] { has_freed |= TendOne(slot); });
  slots.clear();
  if (has_freed) malloc_trim(0);
  attempt([&] {
    for (const std::string& id : store_.catalog().ExpiredWorkspaces()) {
      attempt([&] {
        if (Remove(id, /*only_if_expired=*/true)) log_.Note("expired", {{"workspace_id", id}});
      });
    }
  });
}

// The caller has the lock.
std::vector<Registry::SlotPtr> Registry::ReserveAll() {
  std::vector<SlotPtr> reserved;
  for (const auto& [id, slot] : slots_) {
    if (!std::exchange(slot->is_reserved, true)) reserved.push_back(slot);
  }
  return reserved;
}

bool Registry::CloseUnused() {
  const Deadline until = After(std::chrono::milliseconds(250));
  Lock lock(mutex_);
  std::vector<SlotPtr> waiting = ReserveAll();
  const auto is_used = [](const SlotPtr& slot) { return slot->users > 0; };
  while (!waiting.empty()) {
    changed_.wait_until(lock, until, [&] { return !std::ranges::all_of(waiting, is_used); });
    const auto unused = std::ranges::find_if_not(waiting, is_used);
    if (unused == waiting.end()) break;
    const SlotPtr slot = std::exchange(*unused, waiting.back());
    waiting.pop_back();
    lock.unlock();
    ShutAside(slot);
    lock.lock();
  }
  // A long line must not keep the workspace's other requests waiting.
  for (const SlotPtr& slot : waiting) slot->is_reserved = false;
  changed_.notify_all();
  return !slots_.empty();
}

void Registry::CloseAll() {
  Lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
  while (!slots_.empty()) {
    const std::vector<SlotPtr> reserved = ReserveAll();
    if (reserved.empty()) changed_.wait(lock);
    lock.unlock();
    for (const SlotPtr& slot : reserved) ShutAside(slot);
    lock.lock();
  }
}

}  // namespace shunt::server::http
