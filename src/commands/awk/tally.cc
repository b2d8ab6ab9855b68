#include "commands/awk/tally.h"

#include <algorithm>

#include "commands/awk/fatal.h"

namespace shunt::commands::awk {

std::uint32_t& Tally::SlotOf(Operand variable, const Key& key, std::uint32_t hash) {
  for (std::size_t at = hash, steps = 1;; ++at, ++steps) {
    std::uint32_t& slot = slots_[at & (slots_.size() - 1)];
    if (slot == 0) return slot;
    const Sum& sum = sums_[slot - 1];
    if (sum.hash == hash && sum.variable == variable && KeyOf(sum) == key) return slot;
    if (steps % 1024 == 0) CheckBudget();
  }
}

void Tally::MakeRoom(std::size_t text_size) {
  constexpr std::size_t kMostBytes = 4 << 20;
  constexpr std::size_t kLeast = 256;
  if (additions_.size() == additions_.capacity())
    additions_.reserve(std::max(4 * kLeast, 2 * additions_.size()));
  if (2 * sums_.size() >= slots_.size()) {
    slots_.assign(std::max(kLeast, 4 * slots_.size()), 0);
    sums_.reserve(slots_.size() / 2);
    for (std::uint32_t place = 0; const Sum& sum : sums_)
      SlotOf(sum.variable, KeyOf(sum), sum.hash) = ++place;
  }
  const std::size_t text_room = std::max(texts_.capacity(), 2 * (texts_.size() + text_size));
  const std::size_t bytes =
      3 * sizeof(double) * additions_.capacity() + sizeof(Sum) * slots_.size() + text_room;
  if (bytes > kMostBytes) Fatal("too many additions");
  charge_.Set(bytes);
  texts_.reserve(text_room);
}

void Tally::Add(Operand variable, const Key* key, double amount) {
  const Key wanted = key != nullptr ? *key : Key::Of(0);
  if (additions_.size() == additions_.capacity() || 2 * sums_.size() >= slots_.size() ||
      texts_.size() + wanted.text.size() > texts_.capacity()) [[unlikely]]
    MakeRoom(wanted.text.size());
  const std::uint32_t hash = wanted.Hash() + variable;
  std::uint32_t& slot = SlotOf(variable, wanted, hash);
  if (slot == 0) {
    sums_.push_back({variable, hash, 0, static_cast<std::uint32_t>(texts_.size()),
                     static_cast<std::uint32_t>(wanted.text.size()), wanted.number,
                     wanted.is_integer, key != nullptr});
    texts_ += wanted.text;
    slot = sums_.size();
  }
  ++sums_[slot - 1].count;
  additions_.emplace_back(slot - 1, amount);
}

void Tally::Close() {
  std::vector<std::uint32_t> next;
  next.reserve(sums_.size());
  for (std::uint32_t start = 0; const Sum& sum : sums_)
    next.push_back(std::exchange(start, start + sum.count));
  grouped_.resize(additions_.size());
  for (const auto& [sum, amount] : std::exchange(additions_, {})) grouped_[next[sum]++] = amount;
}

}  // namespace shunt::commands::awk
