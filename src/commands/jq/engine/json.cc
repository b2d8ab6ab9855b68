#include "commands/jq/engine/json.h"

#include <bit>
#include <cmath>

#include "commands/jq/engine/numbers.h"

namespace shunt::commands::jq {
namespace {

// A larger object has a hash table before its members: the number of its slots, and their address.
constexpr std::size_t kMostScanned = 24;

struct Table {
  // It holds a member's position plus one, or else is free.
  std::uint32_t& SlotOf(std::string_view key, const Member* members) const {
    for (std::size_t at = std::hash<std::string_view>{}(key), steps = 1;; ++at, ++steps) {
      std::uint32_t& slot = slots[at & (slots.size() - 1)];
      if (slot == 0 || members[slot - 1].key == key) return slot;
      if (steps % 1024 == 0) CheckBudget();
    }
  }

  std::span<std::uint32_t> slots;
};

const Table& TableOf(const Member* members) { return reinterpret_cast<const Table*>(members)[-1]; }

// Room for members, after their table.
Member* AllocateMany(Pool& pool, std::size_t count) {
  const std::size_t slot_count = std::bit_ceil(2 * count);
  const std::span slots(pool.Allocate<std::uint32_t>(slot_count), slot_count);
  std::ranges::fill(slots, 0);
  char* const room = pool.Allocate<char>(sizeof(Table) + count * sizeof(Member));
  new (room) Table{slots};
  return reinterpret_cast<Member*>(room + sizeof(Table));
}

std::span<Member> GatherMany(Pool& pool, std::span<const Json> pairs) {
  Member* const members = AllocateMany(pool, pairs.size() / 2);
  std::uint32_t size = 0;
  for (std::size_t at = 0; at < pairs.size(); at += 2) {
    if (at % 1024 == 0) CheckBudget();
    std::uint32_t& slot = TableOf(members).SlotOf(pairs[at].text(), members);
    if (slot == 0) slot = ++size;
    members[slot - 1] = {pairs[at].text(), pairs[at + 1]};
  }
  return {members, size};
}

std::span<Member> GatherFew(Pool& pool, std::span<const Json> pairs) {
  auto* const members = pool.Allocate<Member>(pairs.size() / 2);
  Member* end = members;
  std::uint64_t seen = 0;
  for (std::size_t at = 0; at < pairs.size(); at += 2) {
    const std::string_view key = pairs[at].text();
    const std::size_t hash = key.empty() ? 0 : key.size() * 11 + key.front() * 3 + key.back();
    const std::uint64_t bit = std::uint64_t{1} << hash % 64;
    Member* const place =
        (seen & bit) != 0 ? std::ranges::find(members, end, key, &Member::key) : end;
    seen |= bit;
    end += place == end ? 1 : 0;
    *place = {key, pairs[at + 1]};
  }
  return {members, end};
}

std::weak_ordering CompareNumbers(const Json& left, const Json& right) {
  constexpr std::size_t kDigitsOfDouble = 15;
  const bool are_literals = left.is_literal() && right.is_literal();
  if (are_literals && left.literal() == right.literal()) return std::weak_ordering::equivalent;
  const double one = left.number();
  const double other = right.number();
  if (one != other) return one < other ? std::weak_ordering::less : std::weak_ordering::greater;
  // jq compares all of their digits.
  Require(!are_literals ||
          std::max(left.literal().size(), right.literal().size()) <= kDigitsOfDouble);
  return std::weak_ordering::equivalent;
}

std::weak_ordering CompareObjects(const Json& left, const Json& right) {
  const auto sorted_keys = [](const Json& object) {
    Require(object.members().size() <= kMostScanned);
    std::vector<std::string_view> keys;
    for (const Member& member : object.members()) keys.push_back(member.key);
    std::ranges::sort(keys);
    return keys;
  };
  const std::vector<std::string_view> keys = sorted_keys(left);
  std::weak_ordering order = keys <=> sorted_keys(right);
  for (auto key = keys.begin(); order == 0 && key != keys.end(); ++key)
    order = *left.Find(*key) <=> *right.Find(*key);
  return order;
}

}  // namespace

Json Json::Number(double value) {
  Require(std::isfinite(value));
  Json number(Kind::kNumber, nullptr, 0);
  number.number_ = value;
  return number;
}

Json Json::Array(std::span<const Json> items) {
  std::size_t depth = 0;
  for (const Json& item : items) depth = std::max<std::size_t>(depth, item.depth_);
  return {Kind::kArray, items.data(), items.size(), depth + 1};
}

Json Json::Joined(Pool& pool, Json left, Json right) {
  struct Room {
    std::size_t used;
    std::size_t capacity;
  };
  const std::size_t size = left.items().size() + right.items().size();
  Room* room = left.has_room_ ? static_cast<Room*>(const_cast<void*>(left.parts_)) - 1 : nullptr;
  if (room == nullptr || room->used != left.size_ || room->capacity < size) {
    const std::size_t capacity = room != nullptr ? 2 * size : size;
    room = new (pool.Allocate<char>(sizeof(Room) + capacity * sizeof(Json))) Room{0, capacity};
    std::ranges::copy(left.items(), reinterpret_cast<Json*>(room + 1));
  }
  std::ranges::copy(right.items(), reinterpret_cast<Json*>(room + 1) + left.size_);
  room->used = size;
  Json joined(Kind::kArray, room + 1, size, std::max(left.depth_, right.depth_));
  joined.has_room_ = true;
  return joined;
}

Json Json::Object(Pool& pool, std::span<const Json> keys_and_values) {
  const std::span<const Member> members = keys_and_values.size() > 2 * kMostScanned
                                              ? GatherMany(pool, keys_and_values)
                                              : GatherFew(pool, keys_and_values);
  std::size_t depth = 0;
  for (const Member& member : members) depth = std::max<std::size_t>(depth, member.value.depth_);
  return {Kind::kObject, members.data(), members.size(), depth + 1};
}

double Json::number() const {
  Require(is_number());
  return is_literal() ? ValueOfLiteral(literal()) : number_;
}

std::int64_t Json::integer() const {
  const double value = number();
  Require(std::abs(value) < 0x1p53 && value == std::trunc(value));
  return static_cast<std::int64_t>(value);
}

std::span<const Json> Json::Elements(Pool& pool) const {
  if (is_array()) return items();
  Values values(pool, members().size());
  for (const Member& member : members()) values.Add(member.value);
  return values.items();
}

const Json* Json::Find(std::string_view key) const {
  const std::span<const Member> all = members();
  if (all.size() > kMostScanned) {
    const std::uint32_t slot = TableOf(all.data()).SlotOf(key, all.data());
    return slot != 0 ? &all[slot - 1].value : nullptr;
  }
  const auto found = std::ranges::find_if(all, [key](const Member& member) {
    return member.key.size() == key.size() && (key.empty() || member.key[0] == key[0]) &&
           member.key == key;
  });
  return found != all.end() ? &found->value : nullptr;
}

std::weak_ordering Json::operator<=>(const Json& other) const {
  if (kind_ != other.kind_ || kind_ < Kind::kNumber) return kind_ <=> other.kind_;
  if (is_number()) return CompareNumbers(*this, other);
  if (is_string()) return text() <=> other.text();
  CheckBudget();
  if (is_object()) return CompareObjects(*this, other);
  return std::lexicographical_compare_three_way(items().begin(), items().end(),
                                                other.items().begin(), other.items().end());
}

bool Json::operator==(const Json& other) const {
  if (kind_ != other.kind_ || (kind_ > Kind::kNumber && size_ != other.size_)) return false;
  if (!is_container()) return (*this <=> other) == 0;
  CheckBudget();
  if (is_array()) return std::ranges::equal(items(), other.items());
  return std::ranges::all_of(members(), [&](const Member& member) {
    const Json* const theirs = other.Find(member.key);
    return theirs != nullptr && *theirs == member.value;
  });
}

void ObjectDraft::MoveTo(std::span<const Member> members) {
  capacity_ = members.size() + members.size() / 2 + 2;
  members_ = AllocateMany(*pool_, capacity_);
  size_ = 0;
  for (const Member& member : members) Set(member);
}

void ObjectDraft::Set(const Member& member) {
  if (size_ % 1024 == 1023) CheckBudget();
  if (size_ == capacity_) MoveTo({members_, size_});
  std::uint32_t& slot = TableOf(members_).SlotOf(member.key, members_);
  if (slot == 0) slot = ++size_;
  members_[slot - 1] = member;
  depth_ = std::max<std::size_t>(depth_, member.value.depth_ + 1);
}

void AddMembers(Values& keys_and_values, Json object) {
  for (const Member& member : object.members()) {
    keys_and_values.Add(Json::String(member.key));
    keys_and_values.Add(member.value);
  }
}

std::span<const Member> SortedMembers(Pool& pool, Json object) {
  PoolVector<Member> members(pool);
  members.Append(object.members());
  std::size_t steps = 0;
  std::ranges::sort(members.items(), [&](const Member& left, const Member& right) {
    if (++steps % 1024 == 0) CheckBudget();
    return left.key < right.key;
  });
  return members.items();
}

}  // namespace shunt::commands::jq
