// Reading the audit: forwards as it is, or backwards as a filtered history.
#include <algorithm>
#include <ranges>

#include "base/text/text.h"
#include "server/http/history_filter.h"
#include "server/http/routes.h"

namespace shunt::server::http {
namespace {

using Entries = std::vector<AuditLog::Entry>;

constexpr std::uint64_t kPageBytes = 256 << 10;

std::optional<std::uint64_t> QueryPlace(const Exchange& exchange, const std::string& name) {
  const std::optional<std::string> text = exchange.Query(name);
  if (!text) return std::nullopt;
  const std::optional<std::uint64_t> place = ParseInteger<std::uint64_t>(*text);
  if (!place) FailOnField(name, "the 'next' of an earlier answer, or 0");
  return place;
}

// These two take a page off one end of `range`. A page may lie inside one large record.
Entries TakeFirstPage(AuditLog& log, AuditLog::Extent& range) {
  const std::uint64_t start =
      std::exchange(range.start, std::min(range.start + kPageBytes, range.end));
  return log.Read({start, range.start});
}

Entries TakeLastPage(AuditLog& log, AuditLog::Extent& range) {
  const std::uint64_t end =
      std::exchange(range.end, range.end - std::min(range.end - range.start, kPageBytes));
  return log.Read({range.end, end});
}

}  // namespace

void GetAudit(const Request& request) {
  const std::optional<std::string> session_id = request.exchange.Query("session_id");
  const std::optional<std::uint64_t> after = QueryPlace(request.exchange, "after");
  const AuditLogPtr log = request.service.store.Audit(request.record.id);
  const AuditLog::Extent all = log->extent();
  AuditLog::Extent rest = all;
  if (after && *after >= all.start && *after <= all.end) rest.start = *after;
  std::uint64_t next = rest.start;
  Entries entries;
  while (entries.empty() && rest.start < rest.end)
    entries = after ? TakeFirstPage(*log, rest) : TakeLastPage(*log, rest);
  if (!entries.empty()) next = entries.back().end();
  Json records = Json::array();
  for (const AuditLog::Entry& entry : entries) {
    Json record = Json::parse(entry.text, nullptr, /*allow_exceptions=*/false);
    // A full disk or a crash can leave a part of a record.
    if (record.is_object() && (!session_id || record["session_id"] == *session_id))
      records.push_back(std::move(record));
  }
  request.Reply({{"records", records},
                 {"next", next},
                 {"more", after && !entries.empty() && rest.start < all.end && next < all.end}});
}

void GetHistory(const Request& request) {
  constexpr std::int64_t kMostRows = 1000;
  const Deadline until = After(std::chrono::seconds(1));
  const HistoryFilter filter(request.exchange);
  const std::int64_t limit =
      std::min(QueryNumber(request.exchange, "limit", 1).value_or(100), kMostRows);
  const AuditLogPtr log = request.service.store.Audit(request.record.id);
  const AuditLog::Extent all = log->extent();
  const auto place = [&](const char* name, std::uint64_t usual) {
    return std::clamp(QueryPlace(request.exchange, name).value_or(usual), all.start, all.end);
  };
  AuditLog::Extent rest{place("after", all.start), place("before", all.end)};
  Json rows = Json::array();
  while (rest.start < rest.end && std::ssize(rows) < limit && Clock::now() < until) {
    const Entries entries = TakeLastPage(*log, rest);
    for (const AuditLog::Entry& entry : std::views::reverse(entries)) {
      Json row = filter.Match(entry.text);
      if (row.is_null()) continue;
      row["place"] = entry.place;
      rows.push_back(std::move(row));
      if (std::ssize(rows) < limit) continue;
      rest.end = entry.place;
      break;
    }
  }
  request.Reply({{"rows", rows},
                 {"next", rest.start < rest.end ? Json(rest.end) : Json()},
                 {"start", all.start},
                 {"end", all.end}});
}

void GetHistoryRecord(const Request& request) {
  const std::int64_t place = ParseInteger<std::int64_t>(request.name).value_or(-1);
  const AuditLogPtr log = request.service.store.Audit(request.record.id);
  const auto start = static_cast<std::uint64_t>(place);
  Entries found =
      place >= 0 && start < log->extent().end ? log->Read({start, start + 1}) : Entries();
  if (found.empty() || !Json::accept(found.front().text))
    throw Failure{404, fmt::format("no record is at the place '{}'", request.name)};
  request.ReplyText(std::move(found.front().text));
}

void ListRunningLines(const Request& request) {
  Json rows = Json::array();
  for (const std::string& record : request.hosted->journal->RunningLines())
    rows.push_back(Summarize(Json::parse(record)));
  std::sort(rows.begin(), rows.end(),
            [](const Json& a, const Json& b) { return a["time"] < b["time"]; });
  request.Reply(rows);
}

}  // namespace shunt::server::http
