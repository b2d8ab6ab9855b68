#include "bridge.h"

#include <future>
#include <stdexcept>

#include "threads.h"

namespace shunt::node {
namespace {

// As in src/native.ts.
constexpr double kSettle = 0;
constexpr double kCall = 1;
constexpr double kAbort = 2;

void Deliver(napi_env env, napi_value on_message, void* /*context*/, void* data) {
  const std::unique_ptr<Value> message(static_cast<Value*>(data));
  if (env == nullptr) return;
  try {
    std::vector<napi_value> arguments;
    for (const Value& part : message->list()) arguments.push_back(part.ToJs(env));
    Napi::Function(env, on_message).Call(arguments);
  } catch (const Napi::Error& error) {
    // It does nothing while the thread is being terminated, which is the usual cause.
    napi_fatal_exception(env, error.Value());
  }
}

std::unexpected<Error> Ended() {
  return std::unexpected(Error{"the command has ended", ECANCELED});
}

}  // namespace

Bridge::Bridge(Napi::Env env, const Napi::Function& on_message) {
  const napi_status status =
      napi_create_threadsafe_function(env, on_message, nullptr, Napi::String::New(env, "shunt"), 0,
                                      1, nullptr, nullptr, nullptr, Deliver, &messages_);
  if (status != napi_ok) throw Napi::Error::New(env);
  HoldLoop(env, false);
}

void Bridge::HoldLoop(Napi::Env env, bool holds) const {
  if (messages_ != nullptr)
    (holds ? napi_ref_threadsafe_function : napi_unref_threadsafe_function)(env, messages_);
}

void Bridge::Post(Value message) {
  if (messages_ == nullptr) return;
  auto* const sent = new Value(std::move(message));
  if (napi_call_threadsafe_function(messages_, sent, napi_tsfn_nonblocking) != napi_ok) delete sent;
}

void Bridge::PostOutcome(double promise, Expected<Value> outcome) {
  if (outcome) return Post(Value::ListOf(kSettle, promise, *std::move(outcome)));
  const Error& error = outcome.error();
  Post(Value::ListOf(kSettle, promise, error.Message(), static_cast<double>(error.code)));
}

void Bridge::Settle(double promise, Expected<Value> outcome) {
  const std::lock_guard lock(mutex_);
  PostOutcome(promise, std::move(outcome));
}

std::optional<Value> Bridge::Ask(double callback, Value arguments, Invocation* invocation) {
  constexpr std::chrono::milliseconds kStopCheck{20};
  OpenCall call;
  std::unique_lock lock(mutex_);
  const double number = ++last_call_;
  calls_[number] = &call;
  Post(Value::ListOf(kCall, number, callback, static_cast<double>(CallerTag()),
                     std::move(arguments)));

  bool is_stopped = false;
  const auto has_news = [&] {
    return call.answer || !call.errands.empty() || messages_ == nullptr;
  };
  while (!is_stopped) {
    call.changed.wait_for(lock, kStopCheck, has_news);
    // What it wrote without waiting still counts.
    if (messages_ == nullptr || (call.answer && call.errands.empty())) break;
    const std::deque<Errand> errands = std::exchange(call.errands, {});
    lock.unlock();
    for (const Errand& errand : errands)
      Settle(errand.promise, invocation != nullptr ? errand.run(*invocation) : Ended());
    is_stopped = invocation != nullptr ? invocation->stopped() : CallerStopped();
    lock.lock();
  }
  calls_.erase(number);
  for (const Errand& errand : call.errands) PostOutcome(errand.promise, Ended());
  if (is_stopped) {
    Post(Value::ListOf(kAbort, number));
    return std::nullopt;
  }
  if (!call.answer) throw std::runtime_error("JavaScript is exiting");
  if (!*call.answer) throw std::runtime_error(call.answer->error().message);
  return **std::move(call.answer);
}

void Bridge::Answer(double call, Expected<Value> answer) {
  const std::lock_guard lock(mutex_);
  const auto found = calls_.find(call);
  if (found == calls_.end()) return;
  found->second->answer = std::move(answer);
  found->second->changed.notify_one();
}

void Bridge::AddErrand(double call, double promise,
                       std::function<Expected<Value>(Invocation&)> errand) {
  const std::lock_guard lock(mutex_);
  const auto found = calls_.find(call);
  if (found == calls_.end()) return PostOutcome(promise, Ended());
  found->second->errands.push_back({promise, std::move(errand)});
  found->second->changed.notify_one();
}

void Bridge::CloseAtExit(const HandlePtr& workspace) {
  const std::lock_guard lock(mutex_);
  if (workspaces_.size() == workspaces_.capacity()) {
    std::erase_if(workspaces_, [](const auto& known) { return known.expired(); });
    workspaces_.reserve(workspaces_.size() * 2);
  }
  workspaces_.push_back(workspace);
}

void Bridge::Close() {
  constexpr std::chrono::seconds kPatience{2};
  std::unique_lock lock(mutex_);
  messages_ = nullptr;
  for (const auto& [number, call] : calls_) call->changed.notify_one();
  std::vector<HandlePtr> open;
  for (const auto& known : std::exchange(workspaces_, {})) {
    if (HandlePtr workspace = known.lock()) open.push_back(std::move(workspace));
  }
  lock.unlock();
  std::packaged_task<void()> closing([all = std::move(open)] {
    for (const HandlePtr& workspace : all) std::get<Workspace>(*workspace).Close();
  });
  const std::future<void> closed = closing.get_future();
  RunAside(std::move(closing));
  closed.wait_for(kPatience);
}

}  // namespace shunt::node
