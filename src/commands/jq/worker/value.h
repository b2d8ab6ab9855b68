#pragma once

#include <string_view>
#include <utility>

extern "C" {
#include <jq.h>
}

namespace shunt::commands::jq {

inline jv MakeString(std::string_view text) {
  return jv_string_sized(text.data(), static_cast<int>(text.size()));
}

// Owns a jv. Most of libjq's functions consume their arguments: give them Copy() or Take().
class Value {
 public:
  explicit Value(jv value) : value_(value) {}
  Value(Value&& other) noexcept : value_(other.Take()) {}
  Value& operator=(Value&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Value() { jv_free(value_); }

  jv Copy() const { return jv_copy(value_); }
  jv Take() { return std::exchange(value_, jv_null()); }

  jv_kind kind() const { return jv_get_kind(value_); }
  bool valid() const { return kind() != JV_KIND_INVALID; }
  // An invalid value without a message only marks an end.
  bool is_error() const { return !valid() && jv_invalid_has_msg(Copy()) != 0; }
  Value ErrorMessage() const { return Value(jv_invalid_get_msg(Copy())); }

  double number() const { return jv_number_value(value_); }
  // These two are for a string.
  const char* c_str() const { return jv_string_value(value_); }
  std::string_view text() const {
    return {c_str(), static_cast<std::size_t>(jv_string_length_bytes(Copy()))};
  }
  Value ToJson() const { return Value(jv_dump_string(Copy(), 0)); }

 private:
  jv value_;
};

}  // namespace shunt::commands::jq
