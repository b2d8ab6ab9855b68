#include "commands/awk/array_order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <string>
#include <unordered_set>

// gawk has three kinds of table, and the first key picks one: sorted blocks for integers from 0, a
// hash table for other integers, and one for strings. A key that does not fit the table goes to a
// second one, which is picked likewise and visited first.

namespace shunt::commands::awk {
namespace {

using Indexes = Vector<std::uint32_t>;

constexpr std::array<std::uint32_t, 18> kTableSizes{
    13,     127,     1021,    8191,    16381,   32749,    65497,    131101,   262147,
    524309, 1048583, 2097169, 4194319, 8388617, 16777259, 33554467, 67108879, 134217757};
constexpr std::size_t kKeysPerBucket = 3;  // A table grows on reaching this load.

std::uint32_t HashText(std::string_view text) {
  std::uint32_t hash = 0;
  for (const char byte : text) hash = hash * 65599 + static_cast<signed char>(byte);
  return hash;
}

std::uint32_t HashInteger(std::uint32_t bits) {
  bits ^= bits << 3;
  bits += bits >> 5;
  bits ^= bits << 4;
  bits += bits >> 17;
  bits ^= bits << 25;
  return bits + (bits >> 6);
}

// The size of the block that holds `number`, as a power of two. One that is `estimated` is what
// gawk expects it to be when it decides whether the block is worth having.
unsigned BlockBits(std::uint32_t number, bool estimated) {
  unsigned bits = std::max<unsigned>(std::bit_width(number), 11) - 1;
  do {
    bits = (bits + 1) / 2;
  } while (bits > (estimated ? 9U : 10U));
  return bits;
}

class Orderer {
 public:
  Orderer(Heap& heap, std::span<const Value> keys) : heap_(heap), keys_(keys), order_(heap) {}

  Indexes Run() {
    Indexes all(keys_.size(), heap_);
    std::iota(all.begin(), all.end(), 0);
    if (IsNatural(0)) {
      VisitBlocks(all);
    } else {
      VisitHashed(all);
    }
    return std::move(order_);
  }

 private:
  bool IsNatural(std::uint32_t index) const {
    return keys_[index].is_number() && keys_[index].number() >= 0;
  }
  std::int32_t Integer(std::uint32_t index) const {
    return static_cast<std::int32_t>(keys_[index].number());
  }

  void VisitBlocks(const Indexes& members) {
    constexpr std::size_t kMostUnused = 2048;
    Indexes sorted(heap_);
    Indexes others(heap_);
    std::unordered_set<std::uint32_t> blocks;
    std::size_t capacity = 0;
    for (const std::uint32_t index : members) {
      const std::uint32_t number = IsNatural(index) ? Integer(index) : 0;
      const std::size_t wanted = capacity + (1U << BlockBits(number, true));
      if (!IsNatural(index) || wanted > sorted.size() + kMostUnused) {
        others.push_back(index);
        continue;
      }
      const unsigned bits = BlockBits(number, false);
      if (blocks.insert(number >> bits << bits).second) capacity += 1U << bits;
      sorted.push_back(index);
    }
    VisitHashed(others);
    std::ranges::sort(sorted, {}, [this](std::uint32_t index) { return Integer(index); });
    order_.insert(order_.end(), sorted.begin(), sorted.end());
  }

  void VisitHashed(const Indexes& members) {
    if (members.empty()) return;
    if (!keys_[members.front()].is_number()) return VisitTable(members, false);
    Indexes integers(heap_);
    Indexes others(heap_);
    for (const std::uint32_t index : members) {
      (keys_[index].is_number() ? integers : others).push_back(index);
    }
    VisitTable(others, false);
    VisitTable(integers, true);
  }

  std::uint32_t Hash(std::uint32_t index, bool of_integers) const {
    if (of_integers) return HashInteger(Integer(index));
    return keys_[index].is_number() ? HashText(std::to_string(Integer(index)))
                                    : HashText(keys_[index].text());
  }

  // Growing a table inserts its keys again, in the order of a visit.
  void VisitTable(const Indexes& members, bool of_integers) {
    Indexes table(heap_);
    for (const std::uint32_t size : kTableSizes) {
      CheckBudget();
      const std::size_t count = std::min(members.size(), kKeysPerBucket * size - 1);
      table.insert(table.end(), members.data() + table.size(), members.data() + count);
      table = Distribute(table, size, of_integers);
      if (count == members.size()) break;
    }
    order_.insert(order_.end(), table.begin(), table.end());
  }

  // A bucket lists its newest key first. Integers are kept in pairs, each with its older key first.
  Indexes Distribute(const Indexes& inserted, std::uint32_t size, bool of_integers) const {
    Indexes buckets(heap_);
    Indexes ends(size, heap_);
    for (const std::uint32_t index : inserted) {
      ++ends[buckets.emplace_back(Hash(index, of_integers) % size)];
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    Indexes next = ends;
    Indexes table(inserted.size(), heap_);
    for (std::size_t i = 0; i < inserted.size(); ++i) {
      const std::uint32_t at = --next[buckets[i]];
      table[at] = inserted[i];
      if (of_integers && (ends[buckets[i]] - at) % 2 == 0) std::swap(table[at], table[at + 1]);
    }
    return table;
  }

  Heap& heap_;
  const std::span<const Value> keys_;
  Indexes order_;
};

}  // namespace

Vector<std::uint32_t> VisitingOrder(Heap& heap, std::span<const Value> keys) {
  return Orderer(heap, keys).Run();
}

}  // namespace shunt::commands::awk
