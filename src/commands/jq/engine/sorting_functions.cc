// The builtins that order an array. Each gets the items, and a key for each.

#include <bit>
#include <functional>

#include "commands/jq/engine/builtins.h"

namespace shunt::commands::jq {
namespace {

// Of two values with different ranks, the lower has the lower.
std::uint64_t RankOf(Json value) {
  std::uint64_t bits = 0;
  if (value.is_number()) {
    const double number = value.number() + 0.0;  // -0 becomes 0.
    bits = std::bit_cast<std::uint64_t>(number);
    bits = number < 0 ? ~bits : bits | std::uint64_t{1} << 63;
  } else if (value.is_string()) {
    CopyShort(reinterpret_cast<char*>(&bits), value.text().substr(0, sizeof bits));
    bits = std::byteswap(bits);
  } else if (value.is_array() && !value.items().empty()) {
    bits = RankOf(value.items().front());
  }
  return std::uint64_t{std::to_underlying(value.kind())} << 61 | bits >> 3;
}

struct Place {
  std::uint64_t rank;
  const Json* key;
};

template <typename IsSame, typename Use>
void ForEachRun(std::span<Place> places, const IsSame& is_same, const Use& use) {
  for (std::size_t size = 0; !places.empty(); places = places.subspan(size)) {
    for (size = 1; size < places.size() && is_same(places[0], places[size]);) ++size;
    use(places.first(size));
  }
}

// Calls `use` with the places of each run of equal keys, in order.
template <typename Use>
void ForEachGroup(Pool& pool, std::span<const Json> keys, Use use) {
  PoolVector<Place> places(pool, keys.size());
  std::size_t steps = 0;
  const auto step = [&] {
    if (++steps % 1024 == 0) CheckBudget();
  };
  for (const Json& key : keys) {
    step();
    places.Add({RankOf(key), &key});
  }
  std::ranges::sort(places.items(), [&](const Place& left, const Place& right) {
    step();
    return std::tie(left.rank, left.key) < std::tie(right.rank, right.key);
  });
  const auto has_same_key = [&](const Place& left, const Place& right) {
    step();
    return *left.key == *right.key;
  };
  const auto has_same_rank = [](const Place& left, const Place& right) {
    return left.rank == right.rank;
  };
  ForEachRun(places.items(), has_same_rank, [&](std::span<Place> ties) {
    if (std::ranges::adjacent_find(ties, std::not_fn(has_same_key)) == ties.end()) return use(ties);
    std::ranges::sort(ties, [&](const Place& left, const Place& right) {
      step();
      const std::weak_ordering order = *left.key <=> *right.key;
      return order != 0 ? order < 0 : left.key < right.key;
    });
    ForEachRun(ties, has_same_key, use);
  });
}

template <bool kIsGrouped>
Json Arrange(Pool& pool, Json array, Json keys) {
  const std::span<const Json> items = array.items();
  Values sorted(pool, items.size());
  Values groups(pool);
  ForEachGroup(pool, keys.items(), [&](std::span<const Place> group) {
    for (const Place& place : group) sorted.Add(items[place.key - keys.items().data()]);
    if (kIsGrouped) groups.Add(Json::Array(sorted.items().last(group.size())));
  });
  return Json::Array(kIsGrouped ? groups.items() : sorted.items());
}

// The first of the lowest, or the last of the highest.
template <typename IsBetter>
Json Best(Pool& /*pool*/, Json array, Json keys) {
  const std::span<const Json> items = array.items();
  std::size_t best = 0;
  for (std::size_t at = 1; at < items.size(); ++at) {
    if (at % 1024 == 0) CheckBudget();
    if (IsBetter()(keys.items()[at], keys.items()[best])) best = at;
  }
  return items.empty() ? Json() : items[best];
}

constexpr NamedFunction kSortingFunctions[] = {
    {"_sort/1", Arrange<false>},
    {"_group/1", Arrange<true>},
    {"_min/1", Best<std::less<>>},
    {"_max/1", Best<std::greater_equal<>>},
};

}  // namespace

std::span<const NamedFunction> SortingFunctions() { return kSortingFunctions; }

}  // namespace shunt::commands::jq
