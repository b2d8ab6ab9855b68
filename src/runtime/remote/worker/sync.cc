#include <cerrno>
#include <utility>

#include "runtime/remote/worker/helper.h"
#include "runtime/remote/worker/ledger.h"
#include "runtime/remote/worker/tree.h"

namespace shunt::runtime::remote {
namespace {

// The far side of one session's turn.
class Mirror {
 public:
  bool Begin(const Fields& folders) {
    const std::string home = Ledger::FindHome();
    if (home.empty()) return Refuse("/var/tmp", EACCES);
    // Everyone takes the ledgers in the same order.
    for (const std::string& folder : folders) ledgers_[folder];
    for (auto& [folder, ledger] : ledgers_) {
      if (!ledger.Open(home, folder)) return Refuse(home, errno);
      if (const int error = MakeDirectories(folder)) return Refuse(folder, error);
    }
    known_ = Look().stamps;
    for (auto& [folder, ledger] : ledgers_) {
      std::erase_if(ledger.records, [&](const auto& one) { return !known_.contains(one.first); });
      for (const auto& [path, record] : ledger.records) {
        Send(Kind::kVersion, Pack({path, known_[path] == record.stamp ? record.version : ""}));
      }
    }
    return Send(Kind::kDone);
  }

  void Handle(const Message& message) {
    const Fields fields = Unpack(message.payload, 2);
    if (message.kind == Kind::kPut) Put(Entry::From(message.payload));
    if (message.kind == Kind::kRemove) Remove(fields[0]);
    if (message.kind == Kind::kVersion) Name(fields[0], fields[1]);
    if (message.kind == Kind::kSettle) Settle();
    if (message.kind == Kind::kCollect) Collect();
  }

  // What a killed command has made becomes ours, so the next turn removes it.
  void End() {
    if (runs_commands_) Adopt(Look());
    for (auto& [folder, ledger] : ledgers_) ledger.Save();
  }

 private:
  static bool Refuse(const std::string& path, int error) {
    Send(Kind::kFailure, FailurePayload(path, error));
    return false;
  }

  Survey Look() const {
    Survey survey;
    for (const auto& [folder, ledger] : ledgers_) survey.Add(folder);
    return survey;
  }

  std::map<std::string, Ledger::Record>& RecordsFor(const std::string& path) {
    const auto holds = [&](const auto& one) { return path.starts_with(one.first + '/'); };
    return std::ranges::find_if(ledgers_, holds)->second.records;
  }

  std::string KnownStamp(const std::string& path) const {
    const auto found = known_.find(path);
    return found == known_.end() ? "" : found->second;
  }

  bool IsInUse(const std::string& path) {
    if (!runs_commands_ || StampOf(path) == KnownStamp(path)) return false;
    answers_.push_back({Kind::kKept, Pack({path})});
    left_alone_ = path;
    return true;
  }

  void Finish(const std::string& path, int error) {
    if (error != 0) answers_.push_back({Kind::kFailure, FailurePayload(path, error)});
    known_[path] = StampOf(path);
    if (known_[path].empty()) known_.erase(path);
    left_alone_ = error != 0 ? path : "";
  }

  void Put(const Entry& entry) {
    if (IsInUse(entry.path)) return SkipContent(entry);
    Finish(entry.path, StoreEntry(entry));
  }

  void Remove(const std::string& path) {
    if (!RecordsFor(path).contains(path) || IsInUse(path)) return;
    Finish(path, RemoveEntry(path));
    if (left_alone_.empty()) RecordsFor(path).erase(path);
  }

  // Follows each kPut in either direction, once the workspace has the same file.
  void Name(const std::string& path, const std::string& version) {
    if (std::exchange(left_alone_, {}) == path) return;
    RecordsFor(path)[path] = {version, KnownStamp(path)};
    has_fresh_stamps_ = true;
  }

  void Settle() {
    for (auto& [folder, ledger] : ledgers_) {
      if (!ledger.Save()) Refuse(folder, errno);
    }
    for (const Message& answer : std::exchange(answers_, {})) Send(answer.kind, answer.payload);
    if (std::exchange(has_fresh_stamps_, false)) AwaitNextTick();
    left_alone_.clear();
    runs_commands_ = true;
    Send(Kind::kDone);
  }

  void Adopt(const Survey& survey) {
    for (const auto& [path, stamp] : survey.stamps) {
      if (!known_.contains(path)) RecordsFor(path)[path] = {};
    }
  }

  void Collect() {
    Survey survey = Look();
    Adopt(survey);
    for (auto old = known_.rbegin(); old != known_.rend(); ++old) {
      if (survey.stamps.contains(old->first)) continue;
      if (survey.IsUnseen(old->first)) {
        Refuse(old->first, EACCES);
        survey.stamps.insert(*old);
      } else {
        Send(Kind::kRemove, Pack({old->first}));
      }
    }
    for (const auto& [path, error] : survey.unreadable) {
      if (survey.stamps.contains(path) && !known_.contains(path)) Refuse(path, error);
    }
    bool changed = false;
    for (const auto& [path, stamp] : survey.stamps) {
      if (stamp == KnownStamp(path)) continue;
      changed = true;
      if (const int error = SendEntry(path)) Refuse(path, error);
    }
    known_ = std::move(survey.stamps);
    if (changed) AwaitNextTick();
    Send(Kind::kDone);
  }

  std::map<std::string, Ledger> ledgers_;
  std::map<std::string, std::string> known_;  // The stamps that shunt has heard of or caused.
  std::vector<Message> answers_;  // Held back, since shunt does not read while it sends.
  std::string left_alone_;        // The last path, if it was not stored.
  bool has_fresh_stamps_ = false;
  bool runs_commands_ = false;
};

}  // namespace

void ServeSync(const Fields& folders) {
  Mirror mirror;
  if (!mirror.Begin(folders)) return;
  while (const std::optional<Message> message = Receive()) mirror.Handle(*message);
  mirror.End();
}

}  // namespace shunt::runtime::remote
