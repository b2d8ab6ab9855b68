// A radix sort over 64-bit words. Each word holds the next seven bytes of a text key, or a whole
// number. Lines that tie get their next word, or their next key. Only keys that have no such words
// are compared one pair at a time.
#include "commands/sort/line_sorter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <tuple>

#include "base/tasks/budget.h"

namespace shunt::commands::sort {
namespace {

constexpr std::size_t kBytesPerWord = 7;
constexpr std::size_t kSmallRange = 96;
// In a word's low byte: the key goes on, so the word does not settle a tie.
constexpr std::uint64_t kGoesOn = 8;

struct Item {
  std::uint64_t word;
  const char* rest;  // Of the key.
  std::uint32_t rest_size;
  std::uint32_t line;
};

std::uint64_t TextWord(Item& item, bool folds) {
  std::array<unsigned char, 8> bytes{};
  const std::size_t size = std::min<std::size_t>(item.rest_size, kBytesPerWord);
  if (item.rest_size >= bytes.size()) {
    std::memcpy(bytes.data(), item.rest, bytes.size());
  } else {
    std::memcpy(bytes.data(), item.rest, size);
  }
  if (folds) {
    for (unsigned char& byte : bytes) byte -= byte >= 'a' && byte <= 'z' ? 'a' - 'A' : 0;
  }
  bytes.back() = std::min<std::uint64_t>(item.rest_size, kGoesOn);
  item.rest += size;
  item.rest_size -= size;
  static_assert(std::endian::native == std::endian::little);
  return std::byteswap(std::bit_cast<std::uint64_t>(bytes));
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

class Sorter {
 public:
  Sorter(const std::vector<std::string_view>& lines, const Ordering& ordering)
      : lines_(lines),
        ordering_(ordering),
        charge_(lines.size() * 2 * sizeof(Item)),
        items_(lines.size()) {}

  std::vector<std::string_view> Sort() && {
    for (std::size_t i = 0; i < items_.size(); ++i) items_[i].line = i;
    StartKey(items_, 0);
    while (!pending_.empty()) {
      CheckBudget();
      const Range range = pending_.back();
      pending_.pop_back();
      range.items.size() <= kSmallRange ? SortSmall(range) : Distribute(range);
    }
    spare_.reset();
    std::vector<std::string_view> sorted;
    sorted.reserve(items_.size());
    for (const Item& item : items_) sorted.push_back(lines_[item.line]);
    return sorted;
  }

 private:
  // Items whose words are filled in, but not yet in order.
  struct Range {
    std::span<Item> items;
    std::size_t key;
  };

  template <typename Visit>
  static void ForEach(std::span<Item> items, Visit visit) {
    constexpr std::size_t kBetweenChecks = 1 << 14;
    for (std::size_t start = 0; start < items.size(); start += kBetweenChecks) {
      if (start > 0) CheckBudget();
      for (Item& item : items.subspan(start, std::min(kBetweenChecks, items.size() - start)))
        visit(item);
    }
  }

  void StartKey(std::span<Item> items, std::size_t index) {
    if (index == ordering_.keys.size()) return;
    const Key& key = ordering_.keys[index];
    if (key.filter != 0 || (key.kind != 0 && key.kind != 'n')) return SortByPairs(items, index);
    ForEach(items, [&](Item& item) {
      const std::string_view text = ordering_.Extract(key, lines_[item.line]);
      item.rest = text.data();
      item.rest_size = text.size();
    });
    FillWords({items, index});
  }

  void FillWords(Range range) {
    const Key& key = ordering_.keys[range.key];
    const std::uint64_t flip = key.reverses ? ~std::uint64_t{0} : 0;
    ForEach(range.items, [&](Item& item) {
      item.word = flip ^ (key.kind == 'n' ? NumberWord(item) : TextWord(item, key.folds));
    });
    pending_.push_back(range);
  }

  void BreakTie(Range range) {
    const Key& key = ordering_.keys[range.key];
    const std::uint64_t word = range.items.front().word;
    if (((key.reverses ? ~word : word) & kGoesOn) == 0) return StartKey(range.items, range.key + 1);
    key.kind == 'n' ? SortByPairs(range.items, range.key) : FillWords(range);
  }

  void SortSmall(Range range) {
    std::ranges::sort(range.items, [](const Item& a, const Item& b) {
      return std::tie(a.word, a.line) < std::tie(b.word, b.line);
    });
    for (auto start = range.items.begin(); start != range.items.end();) {
      const auto end = std::find_if(start, range.items.end(),
                                    [&](const Item& item) { return item.word != start->word; });
      if (end - start > 1) BreakTie({{start, end}, range.key});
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
      if (slot > 1) pending_.push_back({range.items.subspan(start, slot), range.key});
      start += std::exchange(slot, start);
    }
    if (spare_ == nullptr) spare_ = std::make_unique_for_overwrite<Item[]>(items_.size());
    ForEach(range.items, [&](const Item& item) { spare_[next[bucket(item)]++] = item; });
    std::copy_n(spare_.get(), range.items.size(), range.items.begin());
  }

  void SortByPairs(std::span<Item> items, std::size_t key) const {
    std::ranges::stable_sort(items, [&](const Item& a, const Item& b) {
      CheckBudget();
      return ordering_.Compare(lines_[a.line], lines_[b.line], key) < 0;
    });
  }

  const std::vector<std::string_view>& lines_;
  const Ordering& ordering_;
  MemoryCharge charge_;
  std::vector<Item> items_;
  std::unique_ptr<Item[]> spare_;
  std::vector<Range> pending_;
};

}  // namespace

void SortLines(std::vector<std::string_view>& lines, const Ordering& ordering) {
  // An item has 32 bits for each of these.
  const auto is_huge = [](std::string_view line) { return line.size() > UINT32_MAX; };
  if (lines.size() > UINT32_MAX || std::ranges::any_of(lines, is_huge)) ExceedLimit(Limit::kMemory);
  lines = Sorter(lines, ordering).Sort();
}

}  // namespace shunt::commands::sort
