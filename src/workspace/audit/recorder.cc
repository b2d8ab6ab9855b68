#include "workspace/audit/recorder.h"

#include <algorithm>

#include "base/random_id.h"
#include "workspace/results_json.h"
#include "workspace/session/line_queue.h"

namespace shunt::workspace {
namespace {

using policy::Json;
using Outcome = Explanation::Outcome;

constexpr std::size_t kIdBytes = 8;

// What became of the line, whatever its words had suggested.
Outcome OutcomeOf(const LineResult& result, bool has_asked) {
  if (!result.refusal) return has_asked ? Outcome::kAsk : Outcome::kAllow;
  if (!result.refusal->ask_id.empty()) return Outcome::kAsk;
  return result.refusal->kind == Refusal::Kind::kFailed ? Outcome::kError : Outcome::kDeny;
}

}  // namespace

Recorder::Recorder(const WorkspaceCore& core, const policy::Identity& identity,
                   const std::string& profile, std::optional<std::string_view> line,
                   bool is_dry_run)
    : core_(core),
      identity_(identity),
      profile_(profile),
      line_(line),
      is_dry_run_(is_dry_run),
      id_(RandomHex(kIdBytes)) {}

Expected<void> Recorder::Write(std::string_view event, Json keys,
                               std::chrono::system_clock::time_point time) const {
  Json all{
      {"profile", profile_}, {"line_id", line_ ? Json(id_) : Json()}, {"dry_run", is_dry_run_}};
  policy::Extend(all, std::move(keys));
  return WriteRecord(core_, event, std::move(all), &identity_, time);
}

void Recorder::Require(std::string_view event, const Json& keys) const {
  const Expected<void> written = Write(event, keys);
  if (written) return;
  Task::Current()->budget().End(
      {kShuntFailedStatus,
       fmt::format("shunt: the audit cannot be written: {}\n", written.error().message)});
  throw BudgetEnded();
}

// Any word that the line does not spell out may have come from a variable.
bool Recorder::MayShow(std::string_view word) const {
  return core_.audit_values || !line_ || line_->contains(word);
}

std::vector<std::string> Recorder::Withhold(std::span<const std::string> words) const {
  std::vector<std::string> shown;
  for (const std::string& word : words) {
    CheckBudget();
    if (MayShow(word)) {
      shown.push_back(word);
    } else if (shown.size() < 2 || shown.back() != kWithheld) {
      shown.emplace_back(kWithheld);
    }
  }
  return shown;
}

Json Recorder::TakeActivity() {
  const std::lock_guard lock(mutex_);
  Activity taken = std::exchange(activity_, {});
  return {{"ran", std::move(taken.ran)},
          {"children", std::move(taken.children)},
          {"connections", std::move(taken.connections)},
          {"refusals", std::move(taken.refusals)},
          {"files_changed", taken.files_changed}};
}

Expected<void> Recorder::Start(const RecordedDecision& decision, Environment env) {
  {
    const std::lock_guard lock(mutex_);
    env_ = std::move(env);
    words_withheld_ = decision.words_withheld;
  }
  Json keys{{"line", *line_}};
  policy::Extend(keys, ToJson(decision));
  for (const char* unknown_yet : {"outcome", "reason"}) keys.erase(unknown_yet);
  return Write("start", std::move(keys));
}

Expected<void> Recorder::End(const RecordedDecision& decision, const LineResult& result,
                             bool has_asked, Stage stage) {
  Json keys{{"line", *line_}};
  if (stage != Stage::kDropped) {
    policy::Extend(keys, ToJson(decision));
    if (decision.explanation.ctx) {
      const Outcome outcome = OutcomeOf(result, has_asked);
      if (outcome != decision.explanation.outcome || result.refusal)
        keys["reason"] = result.refusal ? Json(result.refusal->reason) : Json();
      keys["outcome"] = ToString(outcome);
    }
    policy::Extend(keys, {{"refusal", ToJson(result.refusal)},
                          {"exit_code", result.exit_code},
                          {"parked", stage == Stage::kParked}});
  }
  std::unique_lock lock(mutex_);
  Json runtimes = Json::object();
  for (const auto& [name, runtime] : result.runtimes)
    runtimes[MayShow(name) || public_names_.contains(name) ? name : std::string(kWithheld)] =
        runtime;
  const auto start = std::exchange(start_, std::chrono::system_clock::now());
  const double duration = std::chrono::duration<double>(start_ - start).count();
  lock.unlock();
  policy::Extend(keys, {{"runtimes", std::move(runtimes)}, {"duration", duration}});
  policy::Extend(keys, TakeActivity());
  const Expected<void> written =
      Write(stage == Stage::kDropped ? "drop" : "line", std::move(keys), start);
  is_over_ = stage != Stage::kParked;
  return written;
}

Expected<void> Recorder::EndFileCall(std::string_view operation, std::string_view path,
                                     const Expected<void>& outcome) {
  Json activity = TakeActivity();
  return Write("file", {{"operation", operation},
                        {"path", path},
                        {"error", outcome ? Json() : Json(outcome.error().Message())},
                        {"refusals", std::move(activity["refusals"])},
                        {"files_changed", std::move(activity["files_changed"])}});
}

void Recorder::ReportJobs() {
  if (!is_over_) return;
  const Json activity = TakeActivity();
  if (!std::all_of(activity.begin(), activity.end(), std::mem_fn(&Json::empty)))
    Require("job", activity);
}

void Recorder::AddOnce(Json Activity::* list, Json entry) {
  constexpr std::size_t kMostHeld = 256 << 10;
  std::string text = policy::Dump(entry);
  std::unique_lock lock(mutex_);
  const std::size_t size = text.size();
  if (!seen_.insert(std::move(text)).second) return;
  (activity_.*list).push_back(std::move(entry));
  seen_bytes_ += size;
  if (seen_bytes_ < kMostHeld) return;
  seen_.clear();
  seen_bytes_ = 0;
  const Json part{{"ran", std::exchange(activity_.ran, Json::array())},
                  {"connections", std::exchange(activity_.connections, Json::array())},
                  {"refusals", std::exchange(activity_.refusals, Json::array())}};
  lock.unlock();
  Require("progress", part);
}

void Recorder::OnCommand(const Process& process, std::string_view runtime, bool is_public) {
  std::vector<std::string> words = Withhold(process.argv);
  if (is_public) {
    words.front() = process.argv.front();
    const std::lock_guard lock(mutex_);
    public_names_.insert(words.front());
  }
  AddOnce(&Activity::ran, {{"words", words}, {"cwd", process.cwd}, {"runtime", runtime}});
  ReportJobs();
}

void Recorder::OnRefusal(const Refusal& refusal) { AddOnce(&Activity::refusals, ToJson(refusal)); }

void Recorder::OnChange(std::string_view path) {
  const std::lock_guard lock(mutex_);
  if (activity_.files_changed.emplace(path).second)
    activity_.charge.Add(path.size() + sizeof(std::string));
}

void Recorder::OnChild(std::span<const std::string> words, std::string_view cwd,
                       const std::optional<Refusal>& refusal) {
  // A program gets a value only from its words, where the line expands it, or from its environment.
  std::vector<std::string> shown(words.begin(), words.end());
  std::unique_lock lock(mutex_);
  const bool may_pass_values = line_->contains('$') || words_withheld_;
  for (std::string& word : shown) {
    const auto is_in_word = [&](const Environment::Variable& variable) {
      return !variable.second.empty() && variable.first != "PWD" && variable.first != "OLDPWD" &&
             word.contains(variable.second);
    };
    const bool is_name = &word == shown.data();
    if (!MayShow(word) &&
        ((may_pass_values && !is_name) || std::ranges::any_of(env_.variables(), is_in_word)))
      word = kWithheld;
    activity_.charge.Add(sizeof(Json) + sizeof word + word.size());
  }
  activity_.children.push_back({{"words", shown}, {"cwd", cwd}, {"refusal", ToJson(refusal)}});
  lock.unlock();
  ReportJobs();
}

void Recorder::OnConnection(const policy::ConnectionEvent& event) {
  const net::Endpoint& to = event.attempt.to;
  const auto or_null = [](std::string_view text) { return text.empty() ? Json() : Json(text); };
  const net::RequestLine request = event.request != nullptr ? *event.request : net::RequestLine();
  const bool shows_path = MayShow(request.path) || !line_->contains('$');
  AddOnce(&Activity::connections, {{"host", to.host.name},
                                   {"port", to.port != 0 ? Json(to.port) : Json()},
                                   {"address", or_null(event.address)},
                                   {"method", or_null(request.method)},
                                   {"path", or_null(shows_path ? request.path : kWithheld)},
                                   {"command", event.attempt.command},
                                   {"refusal", ToJson(event.refusal)}});
  ReportJobs();
}

void Recorder::OnAsk(const PendingAsk& ask) {
  Json scripts = Json::array();
  for (const PendingAsk::Script& script : ask.scripts) {
    // A here-document has been expanded.
    const bool is_shown = !script.path.starts_with("/dev/") || MayShow(script.text);
    scripts.push_back({{"path", script.path}, {"text", is_shown ? script.text : kWithheld}});
  }
  const bool shows_path = MayShow(ask.path) || !line_->contains('$');
  Require("ask", {{"ask_id", ask.id},
                  {"reason", ask.reason},
                  {"policy", ask.policy},
                  {"words", Withhold(ask.words)},
                  {"cwd", ask.cwd},
                  {"path", ask.path.empty() ? Json() : Json(shows_path ? ask.path : kWithheld)},
                  {"scripts", std::move(scripts)}});
}

void Recorder::OnAnswer(const PendingAsk& ask, AskAnswer answer) {
  Require("answer", {{"ask_id", ask.id},
                     {"answer", NameOf(answer)},
                     {"by", core_.config.approver},
                     {"line", ask.line},
                     {"reason", ask.reason}});
}

}  // namespace shunt::workspace
