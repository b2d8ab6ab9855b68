#pragma once

// What crosses between JavaScript and other threads, which may not touch JavaScript's own values.

#include <napi.h>

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "shunt/toolbox.h"
#include "shunt/workspace.h"

namespace shunt::node {

struct Bytes {
  std::string data;
};

using Handle = std::variant<Workspace, Session, CancelToken, Toolbox>;
using HandlePtr = std::shared_ptr<const Handle>;

// Whichever thread lets go of it last does not wait for the session or workspace to close.
HandlePtr Share(Handle handle);

template <typename Type, typename... Types>
constexpr bool kIsOneOf = (std::is_same_v<Type, Types> || ...);

// Reading it as a type that it does not have throws std::bad_variant_access.
class Value {
 public:
  using List = std::vector<Value>;

  Value() = default;
  template <typename Held>
    requires kIsOneOf<Held, bool, double, std::string, Bytes, List, HandlePtr>
  Value(Held held) : held_(std::move(held)) {}
  template <typename... Items>
  static Value ListOf(Items... items) {
    List list;
    list.reserve(sizeof...(items));
    (list.emplace_back(std::move(items)), ...);
    return list;
  }
  static Value Texts(const std::vector<std::string>& texts) {
    return List(texts.begin(), texts.end());
  }
  static Value From(const Napi::Value& given);
  Napi::Value ToJs(Napi::Env env) const;

  bool is_null() const { return held_.index() == 0; }
  bool flag() const { return !is_null() && std::get<bool>(held_); }
  double number() const { return std::get<double>(held_); }
  // Of a string or of bytes. Empty for null.
  const std::string& text() const;
  std::vector<std::string> texts() const;
  const List& list() const { return std::get<List>(held_); }
  // Null past the end.
  const Value& operator[](std::size_t index) const;
  template <typename Object>
  const Object& As() const {
    return std::get<Object>(*std::get<HandlePtr>(held_));
  }

 private:
  std::variant<std::monostate, bool, double, std::string, Bytes, List, HandlePtr> held_;
};

}  // namespace shunt::node
