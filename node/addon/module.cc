// shunt.node. src/native.ts has its types.

#include "operations.h"
#include "shunt/version.h"
#include "threads.h"

namespace shunt::node {
namespace {

using Info = const Napi::CallbackInfo&;

const BridgePtr& BridgeOf(Info info) { return *info.Env().GetInstanceData<BridgePtr>(); }

double NumberAt(Info info, std::size_t index) { return info[index].As<Napi::Number>(); }

// With the number of a promise, a call's name and its arguments.
void Start(Info info) {
  const double promise = NumberAt(info, 0);
  const BridgePtr& bridge = BridgeOf(info);
  std::string name = info[1].As<Napi::String>();
  Value arguments = Value::From(info[2]);
  if (name == "line") return StartLine(promise, arguments, bridge);
  if (name.starts_with("call.")) {
    return bridge->AddErrand(arguments[0].number(), promise, [=](Invocation& call) {
      return PerformOnInvocation(name.substr(name.find('.') + 1), arguments, call);
    });
  }
  const bool is_started =
      RunAside([promise, bridge, name = std::move(name), arguments = std::move(arguments)] {
        const CallerTagScope tag(static_cast<std::int64_t>(promise));
        bridge->Settle(promise, Perform(name, arguments, bridge));
      });
  if (!is_started) bridge->Settle(promise, std::unexpected(Error{"cannot start a thread", EAGAIN}));
}

// Gives a result, or a message and an errno value.
Napi::Value Call(Info info) {
  Expected<Value> outcome =
      Perform(info[0].As<Napi::String>(), Value::From(info[1]), BridgeOf(info));
  if (outcome) return Value::ListOf(*std::move(outcome)).ToJs(info.Env());
  const Error& error = outcome.error();
  return Value::ListOf(error.Message(), static_cast<double>(error.code)).ToJs(info.Env());
}

void Answer(Info info) {
  const Value answer = Value::From(info[1]);
  BridgeOf(info)->Answer(NumberAt(info, 0), info[2].ToBoolean()
                                                ? std::unexpected(Error{answer.text()})
                                                : Expected<Value>(answer));
}

// A module that is loaded again, as test runners do, gets an Env and a bridge of its own.
void Open(Info info) {
  Napi::Env env = info.Env();
  const auto bridge = std::make_shared<Bridge>(env, info[0].As<Napi::Function>());
  env.SetInstanceData(new BridgePtr(bridge));
  // Hooks run in reverse, so this one runs while the bridge can still post.
  env.AddCleanupHook([bridge] { bridge->Close(); });
}

Napi::Object Export(Napi::Env env, Napi::Object exports) {
  const auto add = [&](const char* name, auto function) {
    exports.Set(name, Napi::Function::New(env, function));
  };
  exports.Set("version", std::string(kVersion));
  add("open", Open);
  add("call", Call);
  add("start", Start);
  add("answer", Answer);
  add("holdLoop", [](Info info) { BridgeOf(info)->HoldLoop(info.Env(), info[0].ToBoolean()); });
  add("close", [](Info info) { BridgeOf(info)->Close(); });
  return exports;
}

}  // namespace
}  // namespace shunt::node

using shunt::node::Export;
NODE_API_MODULE(shunt, Export)
