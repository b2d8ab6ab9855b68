#include "value.h"

#include <type_traits>

#include "threads.h"

namespace shunt::node {

HandlePtr Share(Handle handle) {
  if (std::holds_alternative<CancelToken>(handle))
    return std::make_shared<Handle>(std::move(handle));
  return {new Handle(std::move(handle)), [](const Handle* last) {
            if (!RunAside([last] { delete last; })) delete last;
          }};
}

Value Value::From(const Napi::Value& given) {
  switch (given.Type()) {
    case napi_boolean: return given.As<Napi::Boolean>().Value();
    case napi_number: return given.As<Napi::Number>().DoubleValue();
    case napi_string: return given.As<Napi::String>().Utf8Value();
    case napi_external: return *given.As<Napi::External<HandlePtr>>().Data();
    case napi_object: break;
    default: return {};
  }
  if (given.IsTypedArray()) {
    const auto bytes = given.As<Napi::Uint8Array>();
    return Bytes{{bytes.Data(), bytes.Data() + bytes.ByteLength()}};
  }
  const auto array = given.As<Napi::Array>();
  List list(array.Length());
  for (std::uint32_t index = 0; index < list.size(); ++index) list[index] = From(array.Get(index));
  return list;
}

Napi::Value Value::ToJs(Napi::Env env) const {
  const auto convert = [env]<typename Held>(const Held& held) -> Napi::Value {
    if constexpr (std::is_same_v<Held, std::monostate>) {
      return env.Null();
    } else if constexpr (std::is_same_v<Held, Bytes>) {
      return Napi::Buffer<char>::Copy(env, held.data.data(), held.data.size());
    } else if constexpr (std::is_same_v<Held, HandlePtr>) {
      return Napi::External<HandlePtr>::New(env, new HandlePtr(held),
                                            [](Napi::BasicEnv, HandlePtr* kept) { delete kept; });
    } else if constexpr (std::is_same_v<Held, List>) {
      Napi::Array array = Napi::Array::New(env, held.size());
      for (std::uint32_t index = 0; index < held.size(); ++index)
        array.Set(index, held[index].ToJs(env));
      return array;
    } else {
      return Napi::Value::From(env, held);
    }
  };
  return std::visit(convert, held_);
}

const std::string& Value::text() const {
  static const std::string& none = *new std::string;
  if (const Bytes* const bytes = std::get_if<Bytes>(&held_)) return bytes->data;
  return is_null() ? none : std::get<std::string>(held_);
}

std::vector<std::string> Value::texts() const {
  std::vector<std::string> all;
  for (const Value& item : list()) all.push_back(item.text());
  return all;
}

const Value& Value::operator[](std::size_t index) const {
  static const Value& none = *new Value;
  return is_null() || index >= list().size() ? none : list()[index];
}

}  // namespace shunt::node
