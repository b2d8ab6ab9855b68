#pragma once

#include <quickjs.h>

#include <string_view>

#include "runtime/quickjs/worker/parent.h"

namespace shunt::runtime::quickjs {

// A JavaScript runtime that serves one job. prelude/bootstrap.js takes it from there.
class Engine {
 public:
  explicit Engine(Parent& parent);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  static Engine& Of(JSContext* context) {
    return *static_cast<Engine*>(JS_GetContextOpaque(context));
  }

  // Runs the job, and tells the parent how it ended.
  void Serve(std::string_view job);

  Parent& parent() { return parent_; }

 private:
  // Calls a function that the prelude has put on the host object.
  JSValue CallHook(const char* name, std::initializer_list<JSValue> arguments);

  static char* ResolveImport(JSContext* context, const char* from, const char* name, void* opaque);
  static JSModuleDef* LoadImport(JSContext* context, const char* name, void* opaque);
  static void TrackRejection(JSContext* context, JSValue promise, JSValue reason, int handled,
                             void* opaque);

  Parent& parent_;
  JSRuntime* runtime_;
  JSContext* context_;
  JSValue host_;
};

}  // namespace shunt::runtime::quickjs
