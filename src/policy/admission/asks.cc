#include "policy/admission/asks.h"

#include <algorithm>

#include "base/random_id.h"
#include "base/unix_time.h"

namespace shunt::policy {
namespace {

// An agent that keeps asking must not fill the host's memory. Its oldest pending ask makes room.
constexpr std::ptrdiff_t kMostPendingPerSession = 256;
constexpr std::size_t kIdBytes = 6;

bool IsPending(const AskLedger::Entry& entry) { return !entry.answer; }

PendingAsk About(PendingAsk subject, const Refusal& ask) {
  subject.reason = ask.reason;
  subject.policy = ask.policy;
  return subject;
}

}  // namespace

std::optional<Refusal> AskLedger::Settle(std::span<const Refusal> asks, const PendingAsk& subject,
                                         Use use, AuditListener* listener) {
  if (use == Use::kAssume) return std::nullopt;
  std::vector<PendingAsk> wanted;
  for (const Refusal& ask : asks) wanted.push_back(About(subject, ask));

  std::unique_lock lock(mutex_);
  std::size_t consulted = 0;  // The host has been asked about those before this index.
  for (std::size_t i = 0; i < wanted.size();) {
    const Entry* entry = Find(wanted[i]);
    if (entry == nullptr && use == Use::kLook) return asks[i];
    if (entry == nullptr) {
      // It is on record before anyone can answer it.
      wanted[i].id = RandomHex(kIdBytes);
      wanted[i].time = UnixTime();
      lock.unlock();
      if (listener != nullptr) listener->OnAsk(wanted[i]);
      lock.lock();
      if (Find(wanted[i]) == nullptr) Raise(wanted[i]);
      i = 0;
      continue;
    }
    if (IsPending(*entry) && on_ask_ && use != Use::kLook && i >= consulted) {
      const PendingAsk ask = entry->ask;
      lock.unlock();
      Consult(ask, listener);
      lock.lock();
      consulted = i + 1;
      i = 0;  // Another task may have spent an earlier approval meanwhile.
      continue;
    }
    Refusal refusal{Refusal::Kind::kPending, asks[i].reason, asks[i].policy, entry->ask.id};
    if (IsPending(*entry)) return refusal;
    if (entry->answer == AskAnswer::kDeny) {
      refusal.kind = Refusal::Kind::kDeny;
      if (use != Use::kLook) Erase(*entry);
      return refusal;
    }
    ++i;
  }
  for (const PendingAsk& ask : wanted) {
    const Entry* entry = use == Use::kSpend ? Find(ask) : nullptr;
    if (entry != nullptr && entry->answer == AskAnswer::kAllowOnce) Erase(*entry);
  }
  return std::nullopt;
}

void AskLedger::Consult(const PendingAsk& ask, AuditListener* listener) {
  const auto answer = on_ask_(ask);
  if (!answer || !*answer) return;
  if (listener != nullptr) listener->OnAnswer(ask, **answer);
  Answer(ask.id, **answer);
}

AskLedger::Entry* AskLedger::Find(const PendingAsk& ask) {
  const auto session = by_session_.find(ask.session_id);
  if (session == by_session_.end()) return nullptr;
  const auto binding = [](const PendingAsk& of) {
    return std::tie(of.words, of.cwd, of.reason, of.policy, of.scripts_digest);
  };
  for (Entry& entry : session->second) {
    if (binding(entry.ask) == binding(ask)) return &entry;
  }
  return nullptr;
}

AskLedger::Entry& AskLedger::Raise(PendingAsk ask) {
  std::vector<Entry>& entries = by_session_[ask.session_id];
  if (std::ranges::count_if(entries, IsPending) >= kMostPendingPerSession) {
    entries.erase(std::ranges::find_if(entries, IsPending));
  }
  return entries.emplace_back(Entry{std::move(ask), std::nullopt, ++version_});
}

void AskLedger::Erase(const Entry& entry) {
  std::vector<Entry>& entries = by_session_.at(entry.ask.session_id);
  entries.erase(entries.begin() + (&entry - entries.data()));
  ++version_;
}

std::vector<AskLedger::Entry> AskLedger::Entries() const {
  std::vector<Entry> all;
  const std::lock_guard lock(mutex_);
  for (const auto& [session, entries] : by_session_)
    all.insert(all.end(), entries.begin(), entries.end());
  std::ranges::sort(all, {}, &Entry::order);
  return all;
}

void AskLedger::Load(std::vector<Entry> entries) {
  const std::lock_guard lock(mutex_);
  for (Entry& entry : entries) {
    entry.order = ++version_;
    by_session_[entry.ask.session_id].push_back(std::move(entry));
  }
}

std::vector<PendingAsk> AskLedger::Pending() const {
  std::vector<PendingAsk> asks;
  for (Entry& entry : Entries()) {
    if (IsPending(entry)) asks.push_back(std::move(entry.ask));
  }
  return asks;
}

bool AskLedger::Answer(std::string_view id, AskAnswer answer) {
  const std::lock_guard lock(mutex_);
  for (auto& [session, entries] : by_session_) {
    for (Entry& entry : entries) {
      if (entry.ask.id != id || !IsPending(entry)) continue;
      entry.answer = answer;
      ++version_;
      return true;
    }
  }
  return false;
}

void AskLedger::Forget(const std::string& session_id) {
  const std::lock_guard lock(mutex_);
  version_ += by_session_.erase(session_id);
}

}  // namespace shunt::policy
