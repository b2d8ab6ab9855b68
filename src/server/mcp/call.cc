#include "server/mcp/call.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "server/mcp/approval.h"

namespace shunt::server::mcp {
namespace {

using std::chrono::seconds;

constexpr seconds kRetryPatience{30};
constexpr std::chrono::milliseconds kStopCheck{100};
// The official clients give up on a call that asks for input more often.
constexpr int kMostRounds = 10;
constexpr const char* kInputKey = "approval";

}  // namespace

Call::Call(Request request, ToolUse use, std::size_t fingerprint)
    : use_(std::move(use)),
      fingerprint_(fingerprint),
      request_(std::move(request)),
      may_ask_(request_->dialect.can_elicit) {}

std::size_t Call::size() const {
  return use_.text.size() + use_.path.size() + use_.edit.old_string.size() +
         use_.edit.new_string.size() + use_.files.glob.size() + use_.search.pattern.size();
}

void Call::Start(Tools& tools, std::function<void(bool)> finished) {
  std::unique_lock lock(mutex_);
  started_ = !cancelled_;
  const bool is_wanted = started_;
  lock.unlock();
  if (!is_wanted) return finished(true);
  tools.Start(
      use_, cancel_, [this] { StopAsking(); },
      [this, finished](ToolResult result) { finished(Conclude(std::move(result))); });
}

bool Call::Conclude(ToolResult result) {
  const std::lock_guard lock(mutex_);
  if (is_out_of_rounds_)
    result.text +=
        "[the client takes no more questions in this call. Run the same command again: it goes on "
        "where it stopped]\n";
  result_ = std::move(result);
  if (cancelled_ || !request_) return cancelled_;
  Respond();
  return true;
}

void Call::Respond() {
  if (is_answer_late_) result_->text += "[the user's answer came too late, and was not used]\n";
  request_->Succeed(result_->ToJson(request_->dialect));
  request_.reset();
}

void Call::Cancel(std::string_view client, const std::string& request_id) {
  {
    const std::lock_guard lock(mutex_);
    if (!request_ || request_->id != request_id || request_->channel->client() != client) return;
    cancelled_ = true;
  }
  Interrupt();
  const std::lock_guard lock(mutex_);
  request_.reset();
}

void Call::CancelIfClientIsGone() {
  std::unique_lock lock(mutex_);
  if (!request_ || !request_->channel->is_gone()) return;
  const std::string id = request_->id;
  const std::string client(request_->channel->client());
  lock.unlock();
  Cancel(client, id);
}

void Call::Interrupt() {
  cancel_.Cancel();
  StopAsking();
}

void Call::ReportProgress(bool is_first) {
  const std::lock_guard lock(mutex_);
  const auto age = std::chrono::floor<seconds>(Clock::now() - arrival_).count();
  if (!request_ || request_->progress_token.empty() || cancelled_ || age <= progress_) return;
  progress_ = static_cast<int>(age);
  const char* state = is_first ? "running" : "waiting for an earlier call";
  if (asking_ != nullptr) state = "waiting for approval";
  request_->Send("notifications/progress",
                 {{"progressToken", Json::parse(request_->progress_token)},
                  {"progress", progress_},
                  {"message", fmt::format("{} ({} s)", state, progress_)}});
}

std::optional<AskAnswer> Call::Ask(const PendingAsk& ask) {
  std::unique_lock lock(mutex_);
  // The stages of a pipeline may ask at once.
  changed_.wait(lock, [this] { return asking_ == nullptr; });
  // No answer to another question covers a script that the user has not seen.
  if (ask.scripts.empty() && allowed_reasons_.contains(ask.policy + ask.reason))
    return AskAnswer::kAllowOnce;
  if (!may_ask_ || !request_ || !started_) return std::nullopt;
  if (request_->dialect.is_stateless() && questions_ >= kMostRounds) {
    is_out_of_rounds_ = true;
    return std::nullopt;
  }
  asking_ = &ask;
  asked_at_ = Clock::now();
  question_ = fmt::format("{}-{}", ask.id, asked_at_.time_since_epoch().count());
  Pose();
  while (may_ask_ && !question_.empty() && !CallerStopped()) changed_.wait_for(lock, kStopCheck);
  // After one question that got no answer, the user is asked no more.
  if (!answer_) may_ask_ = false;
  Withdraw();
  asking_ = nullptr;
  changed_.notify_all();
  const std::optional<Approval> approval = std::exchange(answer_, std::nullopt);
  if (!approval) return std::nullopt;
  if (approval->covers_line) allowed_reasons_.insert(ask.policy + ask.reason);
  return approval->answer;
}

void Call::Pose() {
  constexpr const char* kMethod = "elicitation/create";
  const Json params = ApprovalQuestion(*asking_, questions_++ > 0 && is_line() ? use_.text : "");
  if (!request_->dialect.is_stateless()) return request_->Send(kMethod, params, question_);
  Json result{{"resultType", "input_required"}, {"requestState", question_}};
  result["inputRequests"][kInputKey] = {{"method", kMethod}, {"params", params}};
  request_->Succeed(std::move(result));
  request_.reset();
}

// A parked call keeps its question, by which the retry finds it.
void Call::Withdraw() {
  if (question_.empty() || !request_) return;
  request_->Send("notifications/cancelled", {{"requestId", std::exchange(question_, {})}});
}

void Call::StopAsking() {
  const std::lock_guard lock(mutex_);
  may_ask_ = false;
  Withdraw();
  changed_.notify_all();
}

void Call::AbandonIfOverdue() {
  const std::lock_guard lock(mutex_);
  if (asking_ == nullptr || request_ || Clock::now() - asked_at_ < kRetryPatience) return;
  may_ask_ = false;
  changed_.notify_all();
}

void Call::TakeReply(const std::string& question, const Json& reply) {
  const std::lock_guard lock(mutex_);
  if (question.empty() || question != question_ || !request_) return;
  question_.clear();
  answer_ = ReadApproval(reply);
  changed_.notify_all();
}

bool Call::Resume(const std::string& question, std::size_t fingerprint, const Request& retry,
                  const Json& responses) {
  const std::lock_guard lock(mutex_);
  if (question.empty() || question != question_ || request_ || fingerprint != fingerprint_)
    return false;
  request_ = retry;
  const Json& reply = Member(responses, kInputKey);
  const bool is_awaited = asking_ != nullptr && may_ask_;
  if (is_awaited && reply.is_null()) {
    Pose();
    return true;
  }
  question_.clear();
  if (is_awaited) answer_ = ReadApproval(reply);
  changed_.notify_all();
  // The line may have ended, and its result still be on its way.
  is_answer_late_ = !is_awaited;
  if (result_) Respond();
  return true;
}

}  // namespace shunt::server::mcp
