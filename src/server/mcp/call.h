#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "server/mcp/approval.h"
#include "server/mcp/request.h"
#include "server/mcp/tools.h"
#include "shunt/profile.h"

namespace shunt::server::mcp {

using Clock = std::chrono::steady_clock;

// One tool call, from its request to its result. Thread-safe.
//
// An ask holds the line where it is, so no part of a line runs twice. In the stateless revision the
// question is the response to the request, and the call is parked until the client's retry brings
// the answer and takes that request's place.
class Call {
 public:
  // `fingerprint` stands for the name and arguments, which a retry must repeat.
  Call(Request request, ToolUse use, std::size_t fingerprint);

  bool is_line() const { return use_.tool == ToolUse::Tool::kShell; }
  std::size_t size() const;
  Clock::time_point arrival() const { return arrival_; }

  // Has the tool run, and responds. Then `finished` gets false if the result is left for a retry to
  // fetch, and the call must last until then. Only a file tool blocks.
  void Start(Tools& tools, std::function<void(bool)> finished);

  // If that is the call's request, stops it. It then gets no response.
  void Cancel(std::string_view client, const std::string& request_id);
  void CancelIfClientIsGone();
  // Stops the line, whose result says so.
  void Interrupt();
  void ReportProgress(bool is_first);

  // Blocks until the user answers, the call's time is up, or asking is stopped.
  std::optional<AskAnswer> Ask(const PendingAsk& ask);
  void StopAsking();
  // Gives up a question whose retry is long overdue.
  void AbandonIfOverdue();

  // These do nothing unless `question` is this call's. Resume() says whether it is.
  void TakeReply(const std::string& question, const Json& reply);
  bool Resume(const std::string& question, std::size_t fingerprint, const Request& retry,
              const Json& responses);

 private:
  bool Conclude(ToolResult result);
  void Pose();
  void Withdraw();
  void Respond();

  const ToolUse use_;
  const std::size_t fingerprint_;
  const Clock::time_point arrival_ = Clock::now();
  const CancelToken cancel_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Request> request_;  // Nothing while parked, and once answered or cancelled.
  std::optional<ToolResult> result_;
  bool started_ = false;
  bool cancelled_ = false;
  bool may_ask_;
  int progress_ = 0;

  const PendingAsk* asking_ = nullptr;  // While Ask() waits.
  std::string question_;                // The id of one that has had no reply.
  Clock::time_point asked_at_;
  std::optional<Approval> answer_;
  int questions_ = 0;
  bool is_answer_late_ = false;
  bool is_out_of_rounds_ = false;
  std::set<std::string> allowed_reasons_;  // For the rest of the line.
};

}  // namespace shunt::server::mcp
