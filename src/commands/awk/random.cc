#include "commands/awk/random.h"

#include <utility>

namespace shunt::commands::awk {
namespace {

// Park and Miller's generator, by Schrage's method.
std::uint32_t Successor(std::uint32_t seed) {
  const std::int64_t value = seed == 0 ? 123459876 : static_cast<std::int32_t>(seed);
  const std::int64_t next = 16807 * (value % 127773) - 2836 * (value / 127773);
  return static_cast<std::uint32_t>(next < 0 ? next + INT32_MAX : next);
}

}  // namespace

Random::Random(std::uint32_t seed) {
  for (std::uint32_t& word : state_) word = std::exchange(seed, Successor(seed));

  for (std::uint32_t& word : table_) word = Step();
  last_ = Step();
  for (std::size_t i = 0; i < 10 * state_.size(); ++i) Draw();
}

std::uint32_t Random::Step() {
  const std::uint32_t behind = state_[rear_];
  rear_ = (rear_ + 1) % state_.size();
  return (state_[rear_] += behind) >> 1;
}

std::uint32_t Random::Draw() {
  return last_ = std::exchange(table_[last_ % table_.size()], Step());
}

double Random::Next() {
  constexpr double kRange = 0x1p31;
  while (true) {
    const double low = Draw() / kRange;
    const double number = (0.5 + (low + Draw()) / kRange) - 0.5;
    if (number < 1) return number;
  }
}

}  // namespace shunt::commands::awk
