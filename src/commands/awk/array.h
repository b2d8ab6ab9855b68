#pragma once

#include <cstdint>
#include <string_view>

#include "commands/awk/value.h"

namespace shunt::commands::awk {

// A subscript. One that spells a 32-bit integer is always held as that integer.
struct Key {
  static Key Of(std::int32_t number) { return {{}, number, true}; }
  static Key Of(std::string_view text) {
    const bool may_be_integer = !text.empty() && text.size() <= 11 && text.front() <= '9';
    return may_be_integer ? Parse(text) : Key{text};
  }
  static Key Parse(std::string_view text);

  std::uint32_t Hash() const;
  bool operator==(const Key&) const = default;

  std::string_view text;
  std::int32_t number = 0;
  bool is_integer = false;
};

// An associative array. A reference to an element lasts until the next insertion or removal.
class Array {
 public:
  Array(Heap& heap, std::string_view variable, unsigned nesting)
      : name(variable), depth(nesting), run_(heap), entries_(heap), buckets_(heap) {}

  Value* Find(const Key& key) {
    Value* const element = FindInRun(key);
    return element != nullptr ? element : FindInTable(key);
  }
  // Adds an untyped element if there is none.
  Value& At(const Key& key) {
    Value* const element = FindInRun(key);
    return element != nullptr ? *element : FindOrAdd(key);
  }
  void Remove(const Key& key);
  void Clear();
  // Drops every element, and gives `count` new ones, numbered from 1, for the caller to set.
  Vector<Value>& MakeList(std::size_t count);
  Vector<Value>& list() { return run_; }

  // In the order in which gawk visits them. An integer is given as a number, unless the first
  // subscript was none.
  Vector<Value> Keys() const;
  std::size_t size() const { return run_.size() + entries_.size() - removed_; }
  Heap& heap() const { return *run_.get_allocator().heap; }

  const std::string_view name;
  const unsigned depth;
  std::uint32_t owners = 1;
  bool is_decided = false;

 private:
  static constexpr std::uint32_t kEnd = UINT32_MAX;
  static constexpr std::uint32_t kRemoved = kEnd - 1;

  struct Entry {
    Value key;
    Value value;
    std::uint32_t hash;
    std::uint32_t next;  // In its bucket; or kEnd, or kRemoved.
  };

  Value* FindInRun(const Key& key) {
    const auto index = static_cast<std::uint64_t>(key.number - run_start_);
    return key.is_integer && index < run_.size() ? &run_[index] : nullptr;
  }
  Value* FindInTable(const Key& key);
  Value& FindOrAdd(const Key& key);
  std::uint32_t* FindLink(const Key& key, std::uint32_t hash);
  void Rehash();
  void MoveRunToTable();

  // The first elements, as long as their subscripts count up from 0 or 1.
  Vector<Value> run_;
  std::int64_t run_start_ = 1;
  Vector<Entry> entries_;  // The others, oldest first.
  Vector<std::uint32_t> buckets_;
  std::size_t removed_ = 0;
};

}  // namespace shunt::commands::awk
