// A radix sort over 64-bit words. Each word holds the next seven bytes of a key, or a whole number.
// Lines that tie get their next word, or their next key.
#include "commands/sort/line_sorter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

#include "base/huge_pages.h"
#include "base/tasks/budget.h"
#include "base/tasks/work_queue.h"
#include "commands/sort/derived_key.h"

namespace shunt::commands::sort {
namespace {

constexpr std::size_t kBytesPerWord = 7;
constexpr std::size_t kSmallRange = 48;
constexpr std::size_t kLeastShared = 8 << 10;
constexpr std::size_t kFirstPart = 512;
constexpr std::ptrdiff_t kFetchAhead = 8;
// In a word's low byte: the key goes on, so the word does not settle a tie.
constexpr std::uint64_t kGoesOn = 8;

struct Item {
  std::uint64_t word;
  const char* rest;  // Of the key.
  std::uint32_t rest_size;
  std::uint32_t line;
};

std::uint64_t TextWord(Item& item, bool folds) {
  static_assert(std::endian::native == std::endian::little);
  const std::size_t size = std::min<std::size_t>(item.rest_size, kBytesPerWord);
  std::uint64_t word = 0;
  if (item.rest_size >= sizeof word) {
    std::memcpy(&word, item.rest, sizeof word);
  } else {
    for (std::size_t at = 0; at < size; ++at)
      word |= std::uint64_t{static_cast<unsigned char>(item.rest[at])} << 8 * at;
  }
  if (folds) {
    auto bytes = std::bit_cast<std::array<unsigned char, 8>>(word);
    for (unsigned char& byte : bytes) byte -= byte >= 'a' && byte <= 'z' ? 'a' - 'A' : 0;
    word = std::bit_cast<std::uint64_t>(bytes);
  }
  word = (std::byteswap(word) & ~std::uint64_t{0xFF}) |
         std::min<std::uint64_t>(item.rest_size, kGoesOn);
  item.rest += size;
  item.rest_size -= size;
  return word;
}

// The count of whole digits, then the first thirteen digits. Zero lies in the middle.
std::uint64_t NumberWord(const Item& item) {
  constexpr std::size_t kDigits = 13;
  constexpr std::size_t kLongestWhole = 255;
  constexpr int kDigitBits = 44;
  constexpr std::uint64_t kZero = std::uint64_t{1} << 55;
  const Decimal number({item.rest, item.rest_size});
  std::uint64_t digits = 0;
  for (std::size_t i = 0; i < kDigits && number.whole.size() < kLongestWhole; ++i) {
    const std::size_t after = i - number.whole.size();
    const char fractional = after < number.fraction.size() ? number.fraction[after] : '0';
    digits = (digits * 10) + ((i < number.whole.size() ? number.whole[i] : fractional) - '0');
  }
  const bool goes_on = number.whole.size() + number.fraction.size() > kDigits;
  const std::uint64_t size =
      (((std::min(number.whole.size(), kLongestWhole) << kDigitBits) | digits) << 1) |
      (goes_on ? 1 : 0);
  return ((number.sign < 0 ? kZero - size : kZero + size) << 8) | (goes_on ? kGoesOn : 0);
}

// Items whose words are filled in, but not yet in order.
struct Range {
  std::span<Item> items;
  std::size_t key;
  std::size_t depth = 0;  // How many words of the key came before.
};

// What all the sorters of one input share. Each changes only the ranges that it was given.
struct Table {
  Table(std::span<const std::string_view> given, const Ordering& order)
      : lines(given),
        ordering(order),
        charge(lines.size() * 2 * sizeof(Item)),
        storage(std::make_unique_for_overwrite<Item[]>(2 * lines.size())),
        items(storage.get(), lines.size()) {
    // An item has 32 bits for each of these.
    const auto is_huge = [](std::string_view line) { return line.size() > UINT32_MAX; };
    if (lines.size() > UINT32_MAX || std::ranges::any_of(lines, is_huge))
      ExceedLimit(Limit::kMemory);
    PreferHugePages(storage.get(), 2 * items.size_bytes());
  }

  // As much room again.
  Item* SpareFor(std::span<Item> some) const { return some.data() + items.size(); }

  const std::span<const std::string_view> lines;
  const Ordering& ordering;
  const MemoryCharge charge;
  const std::unique_ptr<Item[]> storage;
  const std::span<Item> items;
};

// `visit` may run in any thread.
template <typename Visit>
void ForEach(std::span<Item> items, Visit visit) {
  if (items.size() <= kLeastShared) {
    for (Item& item : items) visit(item);
    return;
  }
  WorkQueue queue;
  for (std::size_t start = 0; start < items.size(); start += kLeastShared) {
    const auto part = items.subspan(start, std::min(kLeastShared, items.size() - start));
    const auto job = [&visit, part] {
      CheckBudget();
      for (Item& item : part) visit(item);
      return nullptr;
    };
    WorkQueue::IsInJob() ? static_cast<void>(job()) : queue.Add(job);
  }
  queue.Finish();
}

class Sorter {
 public:
  Sorter(const Table& table, std::vector<Range> ranges)
      : table_(table),
        lines_(table.lines),
        ordering_(table.ordering),
        pending_(std::move(ranges)) {}

  // It splits the large ranges itself, the lowest first, and has other cores finish the rest.
  // `on_sorted` is told from time to time how many of the first items are in their places.
  void SortAll(const std::function<void(std::size_t)>& on_sorted) {
    const std::span<Item> items = table_.items;
    ForEach(items, [items](Item& item) { item.line = &item - items.data(); });
    StartKey(items, 0);
    if (items.size() < 2 * kLeastShared) return Finish();
    const auto begun = [&]() -> std::size_t {
      return pending_.empty() ? items.size() : pending_.back().items.data() - items.data();
    };
    const std::size_t largest = std::max(kLeastShared, items.size() / (8 * WorkQueue::Workers()));
    WorkQueue queue;
    std::vector<Range> batch;
    for (std::size_t size = 0; !pending_.empty();) {
      CheckBudget();
      // The first jobs are short, so that the first lines come soon.
      const std::size_t most = std::clamp(begun(), kFirstPart, largest);
      const Range range = pending_.back();
      pending_.pop_back();
      if (range.items.size() > most) {
        const std::ptrdiff_t others = std::ssize(pending_);
        Distribute(range);
        std::reverse(pending_.begin() + others, pending_.end());
      } else {
        batch.push_back(range);
        size += range.items.size();
      }
      if (size < std::min(most, kLeastShared) && !pending_.empty()) continue;
      size = 0;
      queue.Add([&, ranges = std::exchange(batch, {}), end = begun()]() mutable {
        Sorter(table_, std::move(ranges)).Finish();
        return [&on_sorted, end] { on_sorted(end); };
      });
    }
    queue.Finish();
  }

 private:
  void Finish() {
    for (std::size_t turn = 0; !pending_.empty(); ++turn) {
      const Range range = pending_.back();
      pending_.pop_back();
      if (turn % 16 == 0 || range.items.size() > kSmallRange) CheckBudget();
      range.items.size() <= kSmallRange ? SortSmall(range) : Distribute(range);
    }
  }

  void StartKey(std::span<Item> items, std::size_t index) {
    if (index == ordering_.keys.size()) return;
    const Key& key = ordering_.keys[index];
    // The lines lie all over the memory, and each one's place is known long before it is needed.
    ForEach(items, [&](Item& item) {
      if (items.data() + items.size() - &item > 2 * kFetchAhead) {
        __builtin_prefetch(&lines_[(&item)[2 * kFetchAhead].line]);
        __builtin_prefetch(lines_[(&item)[kFetchAhead].line].data());
      }
      const std::string_view text = ordering_.Extract(key, lines_[item.line]);
      item.rest = text.data();
      item.rest_size = text.size();
      FillWord(item, key, 0);
    });
    pending_.push_back({items, index});
  }

  // Derived keys would take much memory, so each word derives its key again.
  std::uint64_t DerivedWord(const Item& item, const Key& key, std::size_t depth) const {
    CheckBudget();
    const std::string bytes = DeriveKey(key, {item.rest, item.rest_size}, ordering_.salt);
    const std::string_view rest = std::string_view(bytes).substr(depth * kBytesPerWord, kGoesOn);
    Item part{.rest = rest.data(), .rest_size = static_cast<std::uint32_t>(rest.size())};
    return TextWord(part, /*folds=*/false);
  }

  void FillWord(Item& item, const Key& key, std::size_t depth) const {
    const std::uint64_t word = key.is_derived()  ? DerivedWord(item, key, depth)
                               : key.kind == 'n' ? NumberWord(item)
                                                 : TextWord(item, key.folds);
    item.word = key.reverses ? ~word : word;
  }

  static bool AreAllAlike(std::span<const Item> items) {
    const auto text = [](const Item& item) { return std::string_view(item.rest, item.rest_size); };
    return std::ranges::all_of(items,
                               [&](const Item& item) { return text(item) == text(items.front()); });
  }

  void BreakTie(Range range) {
    constexpr std::size_t kDeepestDerived = 32;
    const Key& key = ordering_.keys[range.key];
    const std::uint64_t word = range.items.front().word;
    if (((key.reverses ? ~word : word) & kGoesOn) == 0 ||
        (key.is_derived() && AreAllAlike(range.items)))
      return StartKey(range.items, range.key + 1);
    const bool is_costly = range.depth == kDeepestDerived || range.items.size() == 2;
    if (key.kind == 'n' || (key.is_derived() && is_costly))
      return SortByPairs(range.items, range.key);
    ++range.depth;
    ForEach(range.items, [&](Item& item) {
      // Another thread may be changing the next part.
      const auto ahead = static_cast<std::size_t>(&item - range.items.data() + kFetchAhead);
      if (ahead < range.items.size() && ahead % kLeastShared >= std::size_t{kFetchAhead})
        __builtin_prefetch(range.items[ahead].rest);
      FillWord(item, key, range.depth);
    });
    pending_.push_back(range);
  }

  void SortSmall(Range range) {
    std::ranges::sort(range.items, [](const Item& a, const Item& b) {
      return std::tie(a.word, a.line) < std::tie(b.word, b.line);
    });
    for (auto start = range.items.begin(); start != range.items.end();) {
      const auto end = std::find_if(start, range.items.end(),
                                    [&](const Item& item) { return item.word != start->word; });
      if (end - start > 1) BreakTie({{start, end}, range.key, range.depth});
      start = end;
    }
  }

  // Splits by the highest eight bits in which the words differ.
  void Distribute(Range range) {
    std::uint64_t differing = 0;
    for (const Item& item : range.items) differing |= item.word ^ range.items.front().word;
    if (differing == 0) return BreakTie(range);
    const int shift = std::max(static_cast<int>(std::bit_width(differing)) - 8, 0);
    const auto bucket = [shift](const Item& item) { return (item.word >> shift) & 0xff; };

    std::array<std::size_t, 256> next{};
    for (const Item& item : range.items) ++next[bucket(item)];
    std::size_t start = 0;
    for (std::size_t& slot : next) {
      if (slot > 1) pending_.push_back({range.items.subspan(start, slot), range.key, range.depth});
      start += std::exchange(slot, start);
    }
    Item* const spare = table_.SpareFor(range.items);
    for (const Item& item : range.items) {
      if ((&item - range.items.data()) % kLeastShared == kLeastShared - 1) CheckBudget();
      spare[next[bucket(item)]++] = item;
    }
    ForEach(range.items,
            [distance = table_.items.size()](Item& item) { item = (&item)[distance]; });
  }

  void SortByPairs(std::span<Item> items, std::size_t key) const {
    std::ranges::stable_sort(items, [&](const Item& a, const Item& b) {
      CheckBudget();
      return ordering_.Compare(lines_[a.line], lines_[b.line], key) < 0;
    });
  }

  const Table& table_;
  const std::span<const std::string_view> lines_;
  const Ordering& ordering_;
  std::vector<Range> pending_;  // For SortAll(), the lowest is last.
};

// The lines of items that are in their places, and so have no more use for their spare room.
std::span<const std::string_view> LinesOf(const Table& table, std::span<Item> items) {
  static_assert(sizeof(std::string_view) <= sizeof(Item));
  auto* const lines = reinterpret_cast<std::string_view*>(table.SpareFor(items));
  ForEach(items, [&](const Item& item) {
    std::construct_at(lines + (&item - items.data()), table.lines[item.line]);
  });
  return {lines, items.size()};
}

}  // namespace

void SortLines(std::vector<std::string_view>& lines, const Ordering& ordering) {
  const Table table(lines, ordering);
  Sorter(table, {}).SortAll([](std::size_t /*count*/) {});
  std::ranges::copy(LinesOf(table, table.items), lines.begin());
}

void SortInParts(std::span<const std::string_view> lines, const Ordering& ordering,
                 const std::function<void(std::span<const std::string_view>)>& use) {
  const Table table(lines, ordering);
  std::size_t used = 0;
  const auto use_up_to = [&](std::size_t count) {
    use(LinesOf(table, table.items.first(count).subspan(std::exchange(used, count))));
  };
  Sorter(table, {}).SortAll([&](std::size_t count) {
    if (count > used + std::min(used, lines.size() / 8)) use_up_to(count);
  });
  if (used < lines.size()) use_up_to(lines.size());
}

}  // namespace shunt::commands::sort
