#include "runtime/quickjs/worker/host_object.h"

#include <chrono>

#include "runtime/quickjs/worker/engine.h"
#include "runtime/quickjs/worker/prelude.h"
#include "runtime/quickjs/worker/value.h"

namespace shunt::runtime::quickjs {
namespace {

JSValue NewBuffer(JSContext* context, std::string_view bytes) {
  return JS_NewArrayBufferCopy(context, reinterpret_cast<const std::uint8_t*>(bytes.data()),
                               bytes.size());
}

// call(name, ...arguments) gives an ArrayBuffer, or [code, message, errno].
JSValue Call(JSContext* context, JSValue /*self*/, int count, JSValue* arguments) {
  std::string frame;
  for (const JSValue& argument : std::span(arguments, count)) {
    const Bytes field(context, argument);
    if (!field) return JS_EXCEPTION;
    AppendField(frame, field.view());
  }
  Parent& parent = Engine::Of(context).parent();
  parent.Send(frame);
  FieldReader reply(parent.Receive());
  const std::string_view code = reply.Next();
  if (code.empty()) return NewBuffer(context, reply.Next());

  const JSValue failure = JS_NewArray(context);
  std::uint32_t index = 0;
  for (const std::string_view part : {code, reply.Next(), reply.Next()}) {
    JS_DefinePropertyValueUint32(context, failure, index++, NewString(context, part),
                                 JS_PROP_C_W_E);
  }
  return failure;
}

// print(fd, textOrBytes)
JSValue Print(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* arguments) {
  std::int32_t fd = 0;
  if (JS_ToInt32(context, &fd, arguments[0]) != 0) return JS_EXCEPTION;
  const Bytes bytes(context, arguments[1]);
  if (!bytes) return JS_EXCEPTION;
  Engine::Of(context).parent().Print(fd == STDERR_FILENO, bytes.view());
  return JS_UNDEFINED;
}

// exit(status, text). No exception is sure to leave a program, so the worker ends with it.
JSValue Exit(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* arguments) {
  Engine::Of(context).parent().Send(PackFields(
      {"exit", Bytes(context, arguments[0]).view(), Bytes(context, arguments[1]).view()}));
  _exit(0);
}

JSValue Decode(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* arguments) {
  const Bytes bytes(context, arguments[0]);
  return bytes ? NewString(context, bytes.view()) : JS_EXCEPTION;
}

JSValue Encode(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* arguments) {
  const Bytes text(context, arguments[0]);
  return text ? NewBuffer(context, text.view()) : JS_EXCEPTION;
}

JSValue Prelude(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* arguments) {
  const Bytes name(context, arguments[0]);
  return name ? LoadPrelude(context, name.view()) : JS_EXCEPTION;
}

// (source, name)
template <int kFlags>
JSValue Evaluate(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* arguments) {
  const Bytes source(context, arguments[0]);
  const Bytes name(context, arguments[1]);
  if (!source || !name) return JS_EXCEPTION;
  Value result(context, JS_Eval(context, source.data(), source.size(), name.data(), kFlags));
  const bool is_code = (kFlags & JS_EVAL_FLAG_COMPILE_ONLY) != 0 && !result.is_exception();
  return is_code ? JS_UNDEFINED : result.Release();
}

JSValue ImportModule(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* arguments) {
  const Bytes name(context, arguments[0]);
  return name ? JS_LoadModule(context, "", name.data()) : JS_EXCEPTION;
}

JSValue RunJobs(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* /*arguments*/) {
  while (true) {
    JSContext* ran = nullptr;
    const int result = JS_ExecutePendingJob(JS_GetRuntime(context), &ran);
    if (result <= 0) return result == 0 ? JS_UNDEFINED : JS_EXCEPTION;
  }
}

// Gives [state, result], where the state is 0 (pending), 1 (fulfilled), 2 (rejected) or -1.
JSValue PromiseState(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* arguments) {
  const JSValue pair = JS_NewArray(context);
  JS_SetPropertyUint32(context, pair, 0,
                       JS_NewInt32(context, JS_PromiseState(context, arguments[0])));
  JS_SetPropertyUint32(context, pair, 1, JS_PromiseResult(context, arguments[0]));
  return pair;
}

// Milliseconds on a steady clock.
JSValue Now(JSContext* context, JSValue /*self*/, int /*count*/, JSValue* /*arguments*/) {
  const std::chrono::duration<double, std::milli> now =
      std::chrono::steady_clock::now().time_since_epoch();
  return JS_NewFloat64(context, now.count());
}

struct Native {
  const char* name;
  JSCFunction* function;
  int parameters;  // QuickJS pads the arguments to this many.
};

constexpr Native kNatives[] = {
    {"call", Call, 1},
    {"print", Print, 2},
    {"exit", Exit, 2},
    {"decode", Decode, 1},
    {"encode", Encode, 1},
    {"prelude", Prelude, 1},
    {"runScript", Evaluate<JS_EVAL_FLAG_BACKTRACE_BARRIER>, 2},
    {"parseScript", Evaluate<JS_EVAL_FLAG_COMPILE_ONLY>, 2},
    {"parseModule", Evaluate<JS_EVAL_FLAG_COMPILE_ONLY | JS_EVAL_TYPE_MODULE>, 2},
    {"importModule", ImportModule, 1},
    {"runJobs", RunJobs, 0},
    {"promiseState", PromiseState, 1},
    {"now", Now, 0},
};

}  // namespace

JSValue NewHostObject(JSContext* context) {
  const JSValue host = JS_NewObjectProto(context, JS_NULL);
  for (const auto& [name, function, parameters] : kNatives) {
    // Nameless, so that stack traces can leave them out.
    JS_SetPropertyStr(context, host, name, JS_NewCFunction(context, function, "", parameters));
  }
  return host;
}

JSValue LoadPrelude(JSContext* context, std::string_view name) {
  const std::span<const std::uint8_t> bytecode = FindPrelude(name);
  if (bytecode.empty()) return JS_ThrowReferenceError(context, "no such part of the prelude");
  const JSValue code =
      JS_ReadObject(context, bytecode.data(), bytecode.size(), JS_READ_OBJ_BYTECODE);
  return JS_IsException(code) != 0 ? code : JS_EvalFunction(context, code);
}

}  // namespace shunt::runtime::quickjs
