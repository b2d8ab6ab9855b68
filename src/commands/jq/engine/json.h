#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string_view>

#include "commands/jq/engine/pool.h"

namespace shunt::commands::jq {

struct Member;

// A value that never changes. It owns nothing: its parts lie in a Pool or in the input's text.
// Asking it for what it is not leaves the work to libjq.
class Json {
 public:
  // In jq's order.
  enum class Kind : std::uint8_t { kNull, kFalse, kTrue, kNumber, kString, kArray, kObject };

  // These bound the stack, and the time between two checks of the budget.
  static constexpr std::size_t kMostDepth = 200;
  static constexpr std::size_t kMostSize = 16 << 20;

  Json() = default;
  static Json Bool(bool value) { return {value ? Kind::kTrue : Kind::kFalse, nullptr, 0}; }
  static Json Number(double value);
  static Json Count(std::size_t value) { return Number(static_cast<double>(value)); }
  // A number that keeps its digits until it is calculated with. `text` is as jq prints it.
  static Json Literal(std::string_view text) { return {Kind::kNumber, text.data(), text.size()}; }
  static Json String(std::string_view text) { return {Kind::kString, text.data(), text.size()}; }
  static Json Array(std::span<const Json> items);
  // left + right. It fills the room behind `left`, if that has some, which no value can see.
  static Json Joined(Pool& pool, Json left, Json right);
  // It copies keys and values, which alternate. A repeated key has its first place and last value.
  static Json Object(Pool& pool, std::span<const Json> keys_and_values);

  Kind kind() const { return kind_; }
  bool is_null() const { return kind_ == Kind::kNull; }
  bool is_true() const { return kind_ > Kind::kFalse; }
  bool is_number() const { return kind_ == Kind::kNumber; }
  bool is_literal() const { return is_number() && size_ > 0; }
  bool is_string() const { return kind_ == Kind::kString; }
  bool is_array() const { return kind_ == Kind::kArray; }
  bool is_object() const { return kind_ == Kind::kObject; }
  bool is_container() const { return kind_ >= Kind::kArray; }

  double number() const;
  std::int64_t integer() const;
  std::string_view literal() const { return {Parts<char>(Kind::kNumber), size_}; }
  std::string_view text() const { return {Parts<char>(Kind::kString), size_}; }
  std::span<const Json> items() const { return {Parts<Json>(Kind::kArray), size_}; }
  std::span<const Member> members() const;
  // Of an array, or the values of an object.
  std::span<const Json> Elements(Pool& pool) const;
  const Json* Find(std::string_view key) const;

  // False if `container` is surely neither this value nor a part of it.
  bool MayHold(const Json& container) const { return depth_ >= container.depth_; }

  std::weak_ordering operator<=>(const Json& other) const;
  bool operator==(const Json& other) const;

 private:
  friend class ObjectDraft;

  Json(Kind kind, const void* parts, std::size_t size, std::size_t depth = 0)
      : kind_(kind), depth_(depth), size_(size), parts_(parts) {
    Require(size <= kMostSize && depth <= kMostDepth);
  }

  template <typename Part>
  const Part* Parts(Kind kind) const {
    Require(kind_ == kind);
    return static_cast<const Part*>(parts_);
  }

  Kind kind_ = Kind::kNull;
  std::uint8_t depth_ = 0;
  bool has_room_ = false;  // Joined() has made it.
  std::uint32_t size_ = 0;
  union {
    const void* parts_ = nullptr;
    double number_;
  };
};

struct Member {
  std::string_view key;
  Json value;
};

inline std::span<const Member> Json::members() const {
  return {Parts<Member>(Kind::kObject), size_};
}

// A copy of an object, whose members can be set. That spoils each earlier object().
class ObjectDraft {
 public:
  ObjectDraft(Pool& pool, Json start) : pool_(&pool), depth_(start.depth_) {
    MoveTo(start.members());
  }

  void Set(const Member& member);
  Json object() const { return {Json::Kind::kObject, members_, size_, depth_}; }

 private:
  void MoveTo(std::span<const Member> members);

  Pool* pool_;
  Member* members_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::size_t depth_;
};

using Values = PoolVector<Json>;

void AddMembers(Values& keys_and_values, Json object);
std::span<const Member> SortedMembers(Pool& pool, Json object);

}  // namespace shunt::commands::jq
