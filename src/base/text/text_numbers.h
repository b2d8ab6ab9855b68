#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "base/huge_pages.h"
#include "base/tasks/budget.h"

namespace shunt {

// Numbers different texts from 0, in the order in which they come. It keeps only views of them.
class TextNumbers {
 public:
  // A text with its hash.
  struct Key {
    std::string_view text;
    std::uint64_t hash = 0;
  };
  static constexpr std::size_t kKeysAtOnce = 32;

  explicit TextNumbers(std::size_t most) : slots_(std::bit_ceil(most + most / 4 + 1)) {
    texts_.reserve(most);
  }

  Key Prepare(std::string_view text) const {
    const std::uint64_t hash = std::hash<std::string_view>{}(text);
    __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]);
    return {text, hash};
  }

  // Gives `use` the key of each text. A large table is not in the cache, so it pays to prepare
  // several first.
  template <typename Use>
  void ForEachKey(std::span<const std::string_view> texts, Use use) const {
    for (std::array<Key, kKeysAtOnce> keys; !texts.empty();) {
      CheckBudget();
      const std::size_t count = std::min(keys.size(), texts.size());
      for (std::size_t i = 0; i < count; ++i) keys[i] = Prepare(texts[i]);
      for (std::size_t i = 0; i < count; ++i) use(keys[i]);
      texts = texts.subspan(count);
    }
  }

  std::optional<std::uint32_t> Find(const Key& key) const {
    const Slot& slot = slots_[SlotOf(key)];
    return slot.number_plus_one == 0 ? std::nullopt : std::optional(slot.number_plus_one - 1);
  }

  std::uint32_t FindOrAdd(const Key& key) {
    Slot& slot = slots_[SlotOf(key)];
    if (slot.number_plus_one == 0) {
      texts_.push_back(key.text);
      slot = {HighBits(key), static_cast<std::uint32_t>(texts_.size())};
    }
    return slot.number_plus_one - 1;
  }

  std::size_t size() const { return texts_.size(); }

 private:
  struct Slot {
    std::uint32_t high_bits = 0;
    std::uint32_t number_plus_one = 0;
  };

  static std::uint32_t HighBits(const Key& key) { return key.hash >> 32; }

  // Its own, or else the free one that it would get.
  std::size_t SlotOf(const Key& key) const {
    for (std::size_t at = key.hash;; ++at) {
      const Slot& slot = slots_[at &= slots_.size() - 1];
      if (slot.number_plus_one == 0 ||
          (slot.high_bits == HighBits(key) && texts_[slot.number_plus_one - 1] == key.text))
        return at;
      if (at % 1024 == 0) CheckBudget();
    }
  }

  HugeVector<Slot> slots_;
  HugeVector<std::string_view> texts_;
};

}  // namespace shunt
