#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/tasks/budget.h"
#include "commands/awk/array.h"
#include "commands/awk/program.h"

namespace shunt::commands::awk {

// What a helper would have added to variables and elements. Each amount is kept, since a sum of
// fractions depends on their order.
class Tally {
 public:
  // Without a key, the variable is a scalar. It is fatal past a few megabytes.
  void Add(Operand variable, const Key* key, double amount);
  // After the last Add().
  void Close();

  // Calls `use` with each variable, key and their amounts, in the order of their first additions.
  template <typename Use>
  void ForEach(const Use& use) const {
    std::span<const double> rest = grouped_;
    for (const Sum& sum : sums_) {
      const Key key = KeyOf(sum);
      use(sum.variable, sum.has_key ? &key : nullptr, rest.first(sum.count));
      rest = rest.subspan(sum.count);
    }
  }

 private:
  struct Sum {
    Operand variable;
    std::uint32_t hash;
    std::uint32_t count;
    std::uint32_t text_start;
    std::uint32_t text_size;
    std::int32_t number;
    bool is_integer;
    bool has_key;
  };

  Key KeyOf(const Sum& sum) const {
    return {{texts_.data() + sum.text_start, sum.text_size}, sum.number, sum.is_integer};
  }
  std::uint32_t& SlotOf(Operand variable, const Key& key, std::uint32_t hash);
  void MakeRoom(std::size_t text_size);

  std::vector<Sum> sums_;
  std::vector<std::uint32_t> slots_;  // Each is free, or holds a position in `sums_` plus one.
  std::string texts_;
  std::vector<std::pair<std::uint32_t, double>> additions_;
  std::vector<double> grouped_;
  MemoryCharge charge_;
};

}  // namespace shunt::commands::awk
