// The three kinds of value that a variable can hold. Each charges its memory to the budget.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/tasks/budget.h"
#include "base/text/copy.h"

namespace shunt::shell {

// A string whose copies are cheap: a long one is shared until it changes.
class Text {
 public:
  // The holder of a Text accounts for this many bytes itself.
  static constexpr size_t kLongestUnshared = 128;

  Text() = default;
  explicit Text(std::string_view text) { Set(text); }

  std::string_view view() const { return shared_ != nullptr ? shared_->text : short_; }
  // Takes constant time, so that walking a long string by index stays linear.
  bool IsAscii() const;

  // Null unless the text is known to be this number's digits, which saves reading them.
  const int64_t* number() const { return number_ == kNoNumber ? nullptr : &number_; }

  void SetNumber(int64_t number);
  void Set(std::string_view text) {
    if (text.size() != short_.size() || shared_ != nullptr) return Replace(text);
    CopyShort(short_.data(), text);
    number_ = kNoNumber;
  }
  void Adopt(std::string text);
  void Append(std::string_view text);

 private:
  struct Shared {
    std::string text;
    MemoryCharge charge;
    bool is_ascii = true;
  };

  void Replace(std::string_view text);

  static constexpr int64_t kNoNumber = INT64_MIN;

  int64_t number_ = kNoNumber;
  std::string short_;
  std::shared_ptr<Shared> shared_;
};

// Sparse. Access to a dense stretch, and changes at either end, take constant time.
class IndexedArray {
 public:
  struct Element {
    int64_t index;
    std::string value;
  };

  const std::deque<Element>& elements() const { return elements_; }
  size_t size() const { return elements_.size(); }
  // -1 if the array is empty.
  int64_t last_index() const { return elements_.empty() ? -1 : elements_.back().index; }
  // The position in elements() of the first one whose index is at least `index`.
  size_t LowerBound(int64_t index) const;
  const std::string* Find(int64_t index) const;

  void Set(int64_t index, std::string value, bool append = false);
  void Remove(int64_t index);

 private:
  MemoryCharge charge_;  // First, so that a copy is charged before it is made.
  std::deque<Element> elements_;
};

// A chained hash table with bash's hash function and growth, since scripts see its order.
class AssociativeArray {
 public:
  struct Element {
    std::string key;
    std::string value;
    uint32_t hash = 0;
    uint32_t next = 0;
  };

  size_t size() const { return elements_.size(); }
  // In bash's order.
  std::vector<const Element*> Elements() const;
  const std::string* Find(std::string_view key) const;

  void Set(std::string_view key, std::string value, bool append = false);
  void Remove(std::string_view key);

 private:
  static constexpr uint32_t kEnd = UINT32_MAX;

  uint32_t Position(std::string_view key, uint32_t hash) const;
  uint32_t& LinkTo(uint32_t position);
  void Link(uint32_t position);
  void Grow();

  MemoryCharge charge_;  // First, so that a copy is charged before it is made.
  std::vector<Element> elements_;
  std::vector<uint32_t> buckets_;
};

// The items between the parentheses of an array assignment, expanded but not yet assigned.
struct ArrayLiteral {
  struct Key {
    size_t position = 0;  // In `values`.
    std::string text;
    bool append = false;
  };

  std::vector<std::string> values;
  std::vector<Key> keys;  // Of the items that have one, in order.
};

}  // namespace shunt::shell
