#pragma once

#include <quickjs.h>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

#include "runtime/quickjs/worker/utf8.h"

namespace shunt::runtime::quickjs {

// Owns one reference to a JavaScript value.
class Value {
 public:
  Value(JSContext* context, JSValue value) : context_(context), value_(value) {}
  ~Value() { JS_FreeValue(context_, value_); }
  Value(const Value&) = delete;
  Value& operator=(const Value&) = delete;

  JSValue get() const { return value_; }
  JSValue Release() { return std::exchange(value_, JS_UNDEFINED); }
  bool is_exception() const { return JS_IsException(value_) != 0; }
  Value operator[](const char* name) const {
    return {context_, JS_GetPropertyStr(context_, value_, name)};
  }

 private:
  JSContext* context_;
  JSValue value_;
};

// The contents of a typed array, or else the value as UTF-8, which a zero byte follows.
class Bytes {
 public:
  Bytes(JSContext* context, JSValue value) : context_(context) {
    std::size_t size = 0;
    if (JS_IsObject(value) == 0) {
      data_ = text_ = JS_ToCStringLen(context, &size, value);
    } else {
      std::size_t offset = 0;
      std::size_t whole = 0;
      const Value buffer(context, JS_GetTypedArrayBuffer(context, value, &offset, &size, nullptr));
      if (buffer.is_exception()) return;
      const std::uint8_t* start = JS_GetArrayBuffer(context, &whole, buffer.get());
      if (start == nullptr) return;
      // An array that tracks a resizable buffer reports the length it was made with.
      offset = std::min(offset, whole);
      size = std::min(size, whole - offset);
      data_ = reinterpret_cast<const char*>(start) + offset;
    }
    size_ = size;
  }
  ~Bytes() { JS_FreeCString(context_, text_); }
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;

  // False with an exception pending.
  explicit operator bool() const { return data_ != nullptr; }
  const char* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::string_view view() const { return {data_, size_}; }

 private:
  JSContext* context_;
  const char* text_ = nullptr;
  const char* data_ = nullptr;
  std::size_t size_ = 0;
};

inline JSValue NewString(JSContext* context, std::string_view text) {
  const std::optional<std::string> repaired = RepairUtf8(text);
  if (repaired) text = *repaired;
  return JS_NewStringLen(context, text.empty() ? "" : text.data(), text.size());
}

}  // namespace shunt::runtime::quickjs
