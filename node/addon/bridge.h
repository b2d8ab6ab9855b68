#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "value.h"

namespace shunt::node {

// All traffic between shunt's threads and one JavaScript thread, whose src/native.ts is the other
// end. Nothing here makes that thread wait. Thread-safe, unless a call takes an Env.
class Bridge {
 public:
  Bridge(Napi::Env env, const Napi::Function& on_message);

  // Whether the event loop waits for messages.
  void HoldLoop(Napi::Env env, bool holds) const;
  // Ends the promise with this number.
  void Settle(double promise, Expected<Value> outcome);

  // Calls the function with that number, and waits for its answer. None if the line is stopped
  // first. Throws what JavaScript threw, as text.
  std::optional<Value> Ask(double callback, Value arguments, Invocation* invocation = nullptr);
  void Answer(double call, Expected<Value> answer);
  // Has the thread that waits in Ask() use its invocation, which no other thread may.
  void AddErrand(double call, double promise, std::function<Expected<Value>(Invocation&)> errand);

  void CloseAtExit(const HandlePtr& workspace);
  // For the end of the JavaScript thread. It waits, briefly, for the workspaces to close.
  void Close();

 private:
  struct Errand {
    double promise;
    std::function<Expected<Value>(Invocation&)> run;
  };
  struct OpenCall {
    std::condition_variable changed;
    std::optional<Expected<Value>> answer;
    std::deque<Errand> errands;
  };

  // These two need the mutex.
  void Post(Value message);
  void PostOutcome(double promise, Expected<Value> outcome);

  std::mutex mutex_;
  napi_threadsafe_function messages_ = nullptr;  // Null once closed.
  double last_call_ = 0;
  std::map<double, OpenCall*> calls_;
  std::vector<std::weak_ptr<const Handle>> workspaces_;
};

using BridgePtr = std::shared_ptr<Bridge>;

}  // namespace shunt::node
