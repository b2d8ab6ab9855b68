#pragma once

#include <quickjs.h>

#include <string_view>

namespace shunt::runtime::quickjs {

// The native functions that the prelude builds on. Programs never see this object.
JSValue NewHostObject(JSContext* context);

// The function that prelude/NAME.js is the body of.
JSValue LoadPrelude(JSContext* context, std::string_view name);

}  // namespace shunt::runtime::quickjs
