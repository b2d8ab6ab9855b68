#include "server/http/history_filter.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <set>

#include "base/text/text.h"
#include "base/text/unicode.h"
#include "server/http/request.h"

namespace shunt::server::http {
namespace {

constexpr std::size_t kLongestText = 500;
constexpr std::string_view kUsualEvents = "line,file,job,drop,apply,discard,restore";

std::string TextAt(const Json& record, const char* key) {
  const Json& value = Member(record, key);
  return value.is_string() ? value.get<std::string>() : "";
}

const Json& FirstRefusal(const Json& record) {
  const Json& all = Member(record, "refusals");
  return record.contains("refusal") || all.empty() ? Member(record, "refusal") : all.front();
}

const char* OutcomeOf(const Json& record) {
  if (const Json& refusal = FirstRefusal(record); refusal.is_object()) {
    const Json& kind = Member(refusal, "kind");
    return kind == "pending" ? "asked" : kind == "deny" ? "denied" : "error";
  }
  const Json& status = Member(record, "exit_code");
  return (!status.is_null() && status != 0) || !Member(record, "error").is_null() ? "failed" : "ok";
}

std::string Joined(const Json& texts) {
  std::string all;
  for (const Json& text : texts)
    all += (all.empty() ? "" : " ") + (text.is_string() ? text.get<std::string>() : "");
  return all;
}

// What was done, as far as that is text.
std::string SubjectOf(const Json& record) {
  if (record.contains("operation"))
    return TextAt(record, "operation") + ' ' + TextAt(record, "path");
  if (record.contains("snapshot")) return TextAt(record, "snapshot");
  if (!TextAt(record, "line").empty()) return TextAt(record, "line");
  if (record.contains("words")) return Joined(record.at("words"));
  const Json& ran = Member(record, "ran");
  if (!ran.empty()) return Joined(Member(ran.front(), "words"));
  const Json& changed = Member(record, "files_changed");
  return Joined(changed.empty() ? Member(record, "paths") : changed);
}

// As a record has it, so that the two compare as text.
std::string TimeOf(const Exchange& exchange, const std::string& name) {
  constexpr std::int64_t kYear10000 = 253'402'300'799;
  const std::optional<std::int64_t> seconds = QueryNumber(exchange, name, 0);
  return seconds ? fmt::format("{:%FT%T}", fmt::gmtime(std::min(*seconds, kYear10000))) : "";
}

}  // namespace

Json Summarize(const Json& record) {
  const std::string subject = SubjectOf(record);
  std::size_t cut = std::min(subject.size(), kLongestText);
  while (cut < subject.size() && IsContinuation(subject[cut])) --cut;
  std::set<std::string> runtimes;
  for (const Json& name : Member(record, "runtimes")) runtimes.insert(name.get<std::string>());
  const std::string event = record.value("event", "line");
  if (runtimes.empty() && event == "line") runtimes.emplace("workspace");
  std::string reason = TextAt(FirstRefusal(record), "reason");
  if (reason.empty()) reason = TextAt(record, record.contains("error") ? "error" : "reason");
  Json summary{{"event", event},
               {"text", subject.substr(0, cut)},
               {"is_cut", cut < subject.size()},
               {"outcome", OutcomeOf(record)},
               {"reason", reason.substr(0, kLongestText)},
               {"runtimes", runtimes},
               {"dry_run", Member(record, "dry_run") == true},
               {"changed", Member(record, "files_changed").size()}};
  for (const char* key : {"time", "session_id", "agent_id", "line_id", "exit_code", "duration",
                          "ask_id", "answer", "by"})
    summary[key] = Member(record, key);
  return summary;
}

HistoryFilter::HistoryFilter(const Exchange& exchange)
    : runtime_(exchange.Query("runtime")),
      since_(TimeOf(exchange, "since")),
      until_(TimeOf(exchange, "until")),
      text_(ToLower(exchange.Query("text").value_or(""))) {
  const std::string events = exchange.Query("event").value_or(std::string(kUsualEvents));
  for (const std::string_view event : Split(events, ',')) events_.emplace_back(event);
  for (const char* key : {"agent_id", "session_id", "line_id", "outcome"}) {
    const std::optional<std::string> value = exchange.Query(key);
    if (!value) continue;
    equal_.emplace_back(key, *value);
    if (std::string_view(key) != "outcome") needed_.push_back(Dump(*value));
  }
  const std::string outcome = exchange.Query("outcome").value_or("ok");
  if (std::ranges::count(Split("ok failed asked denied error", ' '), outcome) == 0)
    FailOnField("outcome", "ok, failed, asked, denied or error");
  if (outcome == "asked") needed_.emplace_back(R"("pending")");
  if (outcome == "denied") needed_.emplace_back(R"("deny")");
}

bool HistoryFilter::MayMatch(std::string_view record) const {
  constexpr std::string_view kStart = R"({"version":1,"event":"start")";
  if (record.starts_with(kStart) && std::ranges::count(events_, "start") == 0) return false;
  if (!std::ranges::all_of(needed_, [&](const std::string& part) { return record.contains(part); }))
    return false;
  // A subject may be put together from several strings, and so only one of its words is sought.
  const std::string word = Dump(text_.substr(0, text_.find(' ')));
  return text_.empty() || ToLower(record).contains(word.substr(1, word.size() - 2));
}

bool HistoryFilter::HasText(const Json& record) const {
  return text_.empty() || ToLower(SubjectOf(record)).contains(text_) ||
         ToLower(Joined(Member(record, "files_changed"))).contains(text_);
}

Json HistoryFilter::Match(std::string_view text) const {
  if (!MayMatch(text)) return nullptr;
  const Json record = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!record.is_object() || !HasText(record)) return nullptr;
  Json summary = Summarize(record);
  const std::string time = TextAt(record, "time");
  const Json& runtimes = summary["runtimes"];
  const bool is_wanted =
      std::ranges::count(events_, summary["event"].get<std::string>()) > 0 &&
      std::ranges::all_of(equal_,
                          [&](const auto& pair) { return summary[pair.first] == pair.second; }) &&
      (!runtime_ || std::find(runtimes.begin(), runtimes.end(), *runtime_) != runtimes.end()) &&
      time >= since_ && (until_.empty() || time < until_);
  return is_wanted ? summary : nullptr;
}

}  // namespace shunt::server::http
