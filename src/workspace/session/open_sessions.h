#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace shunt::workspace {

class SessionCore;

// The sessions that some handle holds. Thread-safe.
class OpenSessions {
 public:
  void Add(const std::string& id, const std::shared_ptr<SessionCore>& session) {
    const std::lock_guard lock(mutex_);
    sessions_.insert_or_assign(id, Entry{session.get(), session});
  }

  // Only if the id still stands for that session.
  void Remove(const std::string& id, const SessionCore* session) {
    const std::lock_guard lock(mutex_);
    const auto found = sessions_.find(id);
    if (found != sessions_.end() && found->second.address == session) sessions_.erase(found);
  }

  std::shared_ptr<SessionCore> Find(const std::string& id) {
    const std::lock_guard lock(mutex_);
    const auto found = sessions_.find(id);
    return found != sessions_.end() ? found->second.session.lock() : nullptr;
  }

  std::vector<std::shared_ptr<SessionCore>> All() {
    std::vector<std::shared_ptr<SessionCore>> all;
    const std::lock_guard lock(mutex_);
    for (const auto& [id, entry] : sessions_) {
      if (auto session = entry.session.lock()) all.push_back(std::move(session));
    }
    return all;
  }

 private:
  struct Entry {
    const SessionCore* address;
    std::weak_ptr<SessionCore> session;
  };

  std::mutex mutex_;
  std::map<std::string, Entry> sessions_;
};

}  // namespace shunt::workspace
