#include "server/http/session_terms.h"

#include "base/unix_time.h"

namespace shunt::server::http {

bool IdleClock::NoteUse() {
  if (lifetime == 0) return false;
  end = UnixMilliseconds() + lifetime;
  if (end <= stored_end) return false;
  stored_end = end + lifetime / 10;
  return true;
}

bool IdleClock::has_run_out() const { return lifetime != 0 && UnixMilliseconds() > end; }

void SessionTerms::Load(store::Tables& tables) {
  const std::lock_guard lock(mutex_);
  tables.Scan(store::kTerms, {}, [&](const store::Row& row) {
    terms_[row.Text(0)] = {row.Integer(1), {row.Integer(2), row.Integer(3)}};
  });
}

void SessionTerms::WriteChanges(store::TableWriter& tables) {
  const std::lock_guard lock(mutex_);
  for (const std::string& id : std::exchange(changed_, {})) {
    const auto found = terms_.find(id);
    if (found == terms_.end()) {
      tables.Erase(store::kTerms, {id});
    } else {
      const auto& [generation, clock] = found->second;
      tables.Put(store::kTerms, {id, generation, clock.lifetime, clock.stored_end});
    }
  }
}

void SessionTerms::SetLifetime(const std::string& id, double seconds) {
  if (seconds == 0) return;
  const std::lock_guard lock(mutex_);
  IdleClock& clock = terms_[id].clock = {std::max<std::int64_t>(ToMilliseconds(seconds), 1)};
  clock.NoteUse();
  changed_.insert(id);
}

double SessionTerms::Lifetime(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = terms_.find(id);
  return found != terms_.end() ? static_cast<double>(found->second.clock.lifetime) / 1000 : 0;
}

void SessionTerms::NoteUse(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = terms_.find(id);
  if (found != terms_.end() && found->second.clock.NoteUse()) changed_.insert(id);
}

std::vector<std::string> SessionTerms::Expired() {
  std::vector<std::string> ids;
  const std::lock_guard lock(mutex_);
  for (const auto& [id, terms] : terms_) {
    if (terms.clock.has_run_out()) ids.push_back(id);
  }
  return ids;
}

std::int64_t SessionTerms::Generation(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = terms_.find(id);
  return found != terms_.end() ? found->second.generation : 0;
}

void SessionTerms::RevokeTokens(const std::string& id) {
  const std::lock_guard lock(mutex_);
  ++terms_[id].generation;
  changed_.insert(id);
}

void SessionTerms::Forget(const std::string& id, bool may_return) {
  const std::lock_guard lock(mutex_);
  if (may_return) {
    terms_[id] = {terms_[id].generation + 1};
  } else if (terms_.erase(id) == 0) {
    return;
  }
  changed_.insert(id);
}

}  // namespace shunt::server::http
