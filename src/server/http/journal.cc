#include "server/http/journal.h"

#include <fmt/core.h>

#include "server/json.h"

namespace shunt::server::http {
namespace {

// Of a record's own key, which comes before any that a nested object has. Its value is plain.
std::string_view FirstValue(std::string_view record, std::string_view key) {
  const std::string start = fmt::format(R"("{}":")", key);
  const std::size_t at = record.find(start);
  if (at == std::string_view::npos) return {};
  record.remove_prefix(at + start.size());
  return record.substr(0, record.find('"'));
}

}  // namespace

void Journal::Lose(std::string cause) {
  const std::lock_guard lock(mutex_);
  if (!is_lost_) cause_ = std::move(cause);
  is_lost_ = true;
}

void Journal::Check() {
  if (!is_lost()) return;
  Lose("this server's lease on the workspace has ended");
  const std::lock_guard lock(mutex_);
  throw store::StoreError(cause_, /*may_pass=*/true);
}

void Journal::Write(const std::function<void()>& step) {
  Check();
  try {
    step();
  } catch (const std::exception& error) {
    Lose(fmt::format("the workspace cannot be saved: {}", error.what()));
    Check();
  }
}

void Journal::AddAuditRecord(std::string_view record) {
  using enum Lease::Urgency;
  const std::string_view event = FirstValue(record, "event");
  const bool ends_line = event == "line" || event == "drop";
  const auto line_id = [&] { return std::string(FirstValue(record, "line_id")); };
  if (ends_line) {
    const std::lock_guard lock(mutex_);
    running_.erase(line_id());
  }
  Check();
  // What has no effect outside the workspace lasts only through a later commit.
  const bool is_afterwards = ends_line || event == "file";
  try {
    lease->AddAuditRecord(record, is_afterwards                      ? kWithNextCommit
                                  : acts_outside || event == "apply" ? kOnDisk
                                                                     : kNow);
  } catch (const std::exception& error) {
    if (!lease->is_held()) Lose(error.what());
    throw;
  }
  if (is_afterwards) has_unsaved_record_ = true;
  if (event != "start") return;
  const std::lock_guard lock(mutex_);
  running_[line_id()] = record;
}

void Journal::EndCutOffLines(AuditLog& audit) {
  constexpr std::uint64_t kLatestBytes = 64 << 10;
  AuditLog::Extent latest = audit.extent();
  if (latest.start == latest.end) return;
  latest.start = latest.end - std::min(latest.end - latest.start, kLatestBytes);
  std::map<std::string, std::string> started;
  for (AuditLog::Entry& entry : audit.Read(latest)) {
    const std::string_view event = FirstValue(entry.text, "event");
    const std::string line_id(FirstValue(entry.text, "line_id"));
    if (event == "line" || event == "drop") started.erase(line_id);
    if (event == "start") started[line_id] = std::move(entry.text);
  }
  for (const auto& [line_id, text] : started) {
    const Json start = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    if (!start.is_object()) continue;
    Json end{{"version", Member(start, "version")}, {"event", "drop"}};
    for (const char* key : {"time", "session_id", "agent_id", "profile", "line_id", "line"})
      end[key] = Member(start, key);
    end["error"] = "the server stopped while it ran";
    AddAuditRecord(Dump(end));
  }
}

void Journal::Commit(const store::Tables::Body& body) {
  has_unsaved_record_ = false;
  Write([&] {
    lease->Commit([&](store::TableWriter& tables) {
      body(tables);
      if (tables.has_changed_state()) receipts.MarkUnanswered(tables);
    });
  });
}

void Journal::ChangeCatalog(const std::function<void(store::Writer&)>& body) {
  Write([&] { lease->ChangeCatalog(body); });
}

std::vector<std::string> Journal::RunningLines() {
  std::vector<std::string> records;
  const std::lock_guard lock(mutex_);
  for (const auto& [id, record] : running_) records.push_back(record);
  return records;
}

}  // namespace shunt::server::http
