#include "runtime/quickjs/worker/engine.h"

#include <malloc.h>

#include <cstdlib>

#include "base/processes/workers.h"
#include "runtime/quickjs/worker/host_object.h"
#include "runtime/quickjs/worker/value.h"

namespace shunt::runtime::quickjs {
namespace {

// Of the usual 8 MiB. The rest is for native code, which QuickJS does not check.
constexpr std::size_t kStackSize = 7 << 20;

std::size_t UsableSize(const void* block) { return malloc_usable_size(const_cast<void*>(block)); }

// A program could catch QuickJS's own error for a lack of memory, and go on to a short answer.
void* Reallocate(JSMallocState* state, void* block, std::size_t size) {
  state->malloc_size -= UsableSize(block);
  if (size == 0) {
    std::free(block);
    return nullptr;
  }
  block = std::realloc(block, size);
  if (block == nullptr) {
    static_cast<Parent*>(state->opaque)->Flush();
    _exit(kWorkerOutOfMemory);
  }
  state->malloc_size += UsableSize(block);
  return block;
}

constexpr JSMallocFunctions kAllocator{
    [](JSMallocState* state, std::size_t size) {
      return Reallocate(state, nullptr, std::max<std::size_t>(size, 1));
    },
    [](JSMallocState* state, void* block) { Reallocate(state, block, 0); }, Reallocate, UsableSize};

// QuickJS calls this many times a second, so what a busy program has printed is not held up.
int FlushOutput(JSRuntime* /*runtime*/, void* parent) {
  static_cast<Parent*>(parent)->Flush();
  return 0;
}

}  // namespace

Engine::Engine(Parent& parent)
    : parent_(parent),
      runtime_(JS_NewRuntime2(&kAllocator, &parent)),
      context_(JS_NewContext(runtime_)),
      host_(NewHostObject(context_)) {
  JS_SetContextOpaque(context_, this);
  JS_SetMaxStackSize(runtime_, kStackSize);
  JS_SetInterruptHandler(runtime_, FlushOutput, &parent);
  JS_SetModuleLoaderFunc(runtime_, ResolveImport, LoadImport, nullptr);
  JS_SetHostPromiseRejectionTracker(runtime_, TrackRejection, nullptr);

  const Value bootstrap(context_, LoadPrelude(context_, "bootstrap"));
  JSValue arguments[] = {JS_UNDEFINED, JS_UNDEFINED, host_};
  JS_FreeValue(context_, JS_Call(context_, bootstrap.get(), JS_UNDEFINED, 3, arguments));
}

Engine::~Engine() {
  JS_FreeValue(context_, host_);
  JS_FreeContext(context_);
  JS_FreeRuntime(runtime_);
}

void Engine::Serve(std::string_view job) {
  const Value fields(context_, JS_NewArray(context_));
  std::uint32_t index = 0;
  for (FieldReader reader(job); !reader.done();) {
    JS_SetPropertyUint32(context_, fields.get(), index++, NewString(context_, reader.Next()));
  }
  const Value outcome(context_, CallHook("serve", {fields.get()}));
  if (outcome.is_exception()) {
    const Value error(context_, JS_GetException(context_));
    const Value text(context_, JS_ToString(context_, error.get()));
    return parent_.Send(PackFields({"done", "1", Bytes(context_, text.get()).view()}));
  }
  parent_.Send(PackFields({"done", Bytes(context_, outcome["status"].get()).view(),
                           Bytes(context_, outcome["text"].get()).view()}));
}

JSValue Engine::CallHook(const char* name, std::initializer_list<JSValue> arguments) {
  const Value hook(context_, JS_GetPropertyStr(context_, host_, name));
  return JS_Call(context_, hook.get(), host_, static_cast<int>(arguments.size()),
                 const_cast<JSValue*>(arguments.begin()));
}

char* Engine::ResolveImport(JSContext* context, const char* from, const char* name,
                            void* /*opaque*/) {
  const Value importer(context, NewString(context, from));
  const Value specifier(context, NewString(context, name));
  const Value resolved(context,
                       Of(context).CallHook("resolveImport", {specifier.get(), importer.get()}));
  if (resolved.is_exception()) return nullptr;
  const Bytes text(context, resolved.get());
  return text ? js_strndup(context, text.data(), text.size()) : nullptr;
}

JSModuleDef* Engine::LoadImport(JSContext* context, const char* name, void* /*opaque*/) {
  const Value id(context, NewString(context, name));
  const Value source(context, Of(context).CallHook("importSource", {id.get()}));
  if (source.is_exception()) return nullptr;
  const Bytes text(context, source.get());
  if (!text) return nullptr;
  const Value code(context, JS_Eval(context, text.data(), text.size(), name,
                                    JS_EVAL_TYPE_MODULE | JS_EVAL_FLAG_COMPILE_ONLY));
  if (code.is_exception()) return nullptr;

  // The context keeps a reference of its own to the module.
  auto* module = static_cast<JSModuleDef*>(JS_VALUE_GET_PTR(code.get()));
  const Value meta(context, JS_GetImportMeta(context, module));
  const Value filled(context, Of(context).CallHook("fillImportMeta", {meta.get(), id.get()}));
  return filled.is_exception() ? nullptr : module;
}

void Engine::TrackRejection(JSContext* context, JSValue promise, JSValue reason, int handled,
                            void* /*opaque*/) {
  JS_FreeValue(context, Of(context).CallHook("trackRejection",
                                             {promise, reason, JS_NewBool(context, handled)}));
}

}  // namespace shunt::runtime::quickjs
