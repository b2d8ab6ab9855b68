#include "workspace/line/parking.h"

#include "base/tasks/thread_pool.h"

namespace shunt::workspace {
namespace {

auto WhatMakesTheLine(const RunOptions& options) {
  return std::tie(options.input, options.input_fd, options.cwd, options.env, options.arguments,
                  options.runtime, options.dry_run, options.isolated);
}

}  // namespace

SessionCore::Parking::Parking(SessionCore& session, std::string_view text, RunOptions options,
                              Turn turn)
    : session_(session),
      text_(text),
      options_(std::move(options)),
      budget_(turn.budget()),
      turn_(std::move(turn)),
      before_(session.Image()) {
  line_.emplace(session, text_, options_, *budget_);
}

void SessionCore::Parking::Start() {
  if (const Expected<void> started = RunOnPool([self = shared_from_this()] { self->Work(); });
      !started) {
    budget_->End(
        {kShuntFailedStatus, "shunt: cannot start a thread: " + started.error().Message() + "\n"});
    Work();
  }
}

void SessionCore::Parking::Work() {
  const CallerTagScope tag(budget_->caller_tag());
  LineResult result;
  try {
    result = line_->Run(shared_from_this());
  } catch (const std::exception& error) {
    Close();
    result = {.exit_code = kShuntFailedStatus, .err = fmt::format("shunt: {}\n", error.what())};
  }
  line_.reset();
  session_.NoteDirectory();
  turn_.reset();
  const std::lock_guard lock(mutex_);
  result_ = std::move(result);
  for_caller_.notify_all();
}

LineResult SessionCore::Parking::AwaitReply() {
  std::unique_lock lock(mutex_);
  for_caller_.wait(lock, [this] { return result_ || (question_ && !is_closed_); });
  if (result_) return std::move(*result_);
  is_parked_ = true;
  time_left_ = budget_->deadline() - Clock::now();
  budget_->MoveDeadline(After(*options_.park_for));
  LineResult reply = line_->Park(question_->command, question_->pending);
  session_.queue_->GiveWay();
  return reply;
}

bool SessionCore::Parking::Resume(std::string_view text, const RunOptions& options) {
  std::unique_lock lock(mutex_);
  if (!is_parked_ || is_closed_ || text != text_ ||
      WhatMakesTheLine(options) != WhatMakesTheLine(options_) || !session_.queue_->StopGivingWay())
    return false;
  is_parked_ = false;
  question_.reset();
  budget_->MoveDeadline(After(time_left_));
  if (options.cancel) options.cancel->state_->Watch(budget_);
  line_->Resume(options);
  ++round_;
  for_line_.NotifyAll();
  return true;
}

SessionImagePtr SessionCore::Parking::ImageIfParked() {
  const std::lock_guard lock(mutex_);
  return is_parked_ && !is_closed_ ? before_ : nullptr;
}

void SessionCore::Parking::Join() {
  std::unique_lock lock(mutex_);
  for_caller_.wait(lock, [this] { return result_.has_value(); });
}

bool SessionCore::Parking::Wait(std::string_view command, const Refusal& pending) {
  std::unique_lock lock(mutex_);
  if (!question_) question_ = {std::string(command), pending};
  for_caller_.notify_all();
  for_line_.Wait(lock, [this, round = round_] { return is_closed_ || round_ != round; });
  return !is_closed_;
}

void SessionCore::Parking::CloseOnceResumed() {
  std::unique_lock lock(mutex_);
  for_line_.Wait(lock, [this] { return !is_parked_; });
  is_closed_ = true;
  for_line_.NotifyAll();
}

bool SessionCore::Parking::Close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  for_line_.NotifyAll();
  return is_parked_;
}

}  // namespace shunt::workspace
