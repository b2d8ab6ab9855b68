// A long list of plain texts, as `grep -f` gets. An automaton for it would be slow to build, and
// too large to keep.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/regex/matcher.h"
#include "base/regex/words.h"
#include "base/text/text_numbers.h"

namespace shunt::regex {
namespace {

class ListMatcher : public Matcher {
 public:
  bool Contains(std::string_view text) const final { return Find(text, 0).has_value(); }

  std::optional<RegexSpan> Search(std::string_view text, std::size_t from,
                                  std::vector<RegexSpan>* groups) const final {
    const std::optional<RegexSpan> match = Find(text, from);
    if (match && groups != nullptr) groups->assign(1, *match);
    return match;
  }

  std::size_t group_count() const final { return 0; }

 protected:
  ListMatcher(std::span<const std::string> patterns, std::size_t size) {
    constexpr std::size_t kIndexBytes = 64;
    ChargeFor(size + patterns.size() * kIndexBytes);
    storage_.reserve(size);
    texts_.reserve(patterns.size());
    for (const std::string& pattern : patterns) {
      CheckBudget();
      texts_.push_back(
          std::string_view(storage_ += pattern).substr(storage_.size() - pattern.size()));
    }
  }

  virtual std::optional<RegexSpan> Find(std::string_view text, std::size_t from) const = 0;

  std::vector<std::string_view> texts_;

 private:
  std::size_t FindCandidate(std::string_view lines, std::size_t from, char delimiter,
                            bool& is_certain) const final {
    is_certain = delimiter == '\n';
    return is_certain ? Find(lines, from).value_or(RegexSpan()).begin : from;
  }

  std::string storage_;
};

class WholeLines final : public ListMatcher {
 public:
  WholeLines(std::span<const std::string> patterns, std::size_t size)
      : ListMatcher(patterns, size), lines_(patterns.size()) {
    lines_.ForEachKey(std::exchange(texts_, {}),
                      [this](const TextNumbers::Key& key) { lines_.FindOrAdd(key); });
  }

  std::size_t FindLines(std::string_view lines, std::size_t from, char delimiter,
                        std::vector<RegexSpan>& found) const override {
    if (delimiter != '\n') return Matcher::FindLines(lines, from, delimiter, found);
    std::array<std::string_view, TextNumbers::kKeysAtOnce> some;
    std::size_t count = 0;
    for (; count < some.size() && from < lines.size(); from += some[count++].size() + 1)
      some[count] = lines.substr(from, lines.find('\n', from) - from);
    lines_.ForEachKey(std::span(some).first(count), [&](const TextNumbers::Key& key) {
      const auto begin = static_cast<std::size_t>(key.text.data() - lines.data());
      if (lines_.Find(key)) found.push_back({begin, begin + key.text.size()});
    });
    return std::min(from, lines.size());
  }

 private:
  std::optional<RegexSpan> Find(std::string_view text, std::size_t from) const override {
    for (std::size_t end = 0; from <= text.size(); from = end + 1) {
      CheckBudget();
      end = std::min(text.find('\n', from), text.size());
      const RegexSpan line{from, end};
      if ((from == 0 || text[from - 1] == '\n') && lines_.Find(lines_.Prepare(line.In(text))))
        return line;
    }
    return std::nullopt;
  }

  TextNumbers lines_;
};

// A table of bits rules out most positions by the bytes that start there. The rest are looked up
// in the sorted list.
class Texts final : public ListMatcher {
 public:
  Texts(std::span<const std::string> patterns, std::size_t size, const RegexOptions& options)
      : ListMatcher(patterns, size),
        options_(options),
        starts_(std::bit_ceil(patterns.size())),
        shift_(64 - std::bit_width(64 * starts_.size() - 1)) {
    std::ranges::sort(texts_, [](std::string_view a, std::string_view b) {
      CheckBudget();
      return a < b;
    });
    for (const std::string_view text : texts_) {
      const std::size_t known = std::min<std::size_t>(text.size(), sizeof(std::uint64_t));
      const std::uint64_t mask = UINT64_MAX >> (64 - 8 * known);
      if (std::ranges::count(masks_, mask) == 0) masks_.push_back(mask);
      const std::uint64_t bit = BitOf(StartOf(text), mask);
      starts_[bit / 64] |= std::uint64_t{1} << bit % 64;
    }
  }

 private:
  static std::uint64_t StartOf(std::string_view text) {
    static_assert(std::endian::native == std::endian::little);
    std::uint64_t word = 0;
    if (text.size() >= sizeof word) {
      std::memcpy(&word, text.data(), sizeof word);
    } else {
      std::memcpy(&word, text.data(), text.size());
    }
    return word;
  }

  std::uint64_t BitOf(std::uint64_t start, std::uint64_t mask) const {
    return (start & mask) * 0x9E3779B97F4A7C15 >> shift_;
  }

  bool MayStart(std::string_view rest) const {
    return std::ranges::any_of(masks_, [this, start = StartOf(rest)](std::uint64_t mask) {
      const std::uint64_t bit = BitOf(start, mask);
      return (starts_[bit / 64] >> bit % 64 & 1) != 0;
    });
  }

  // The size of the longest text that `rest` starts with, or 0.
  std::size_t LongestIn(std::string_view rest) const {
    for (auto end = texts_.end(); !rest.empty();) {
      CheckBudget();
      end = std::upper_bound(texts_.begin(), end, rest);
      if (end == texts_.begin()) break;
      // Any such text is this one, or else a start of it.
      const std::string_view below = end[-1];
      if (rest.starts_with(below)) return below.size();
      rest = {rest.begin(), std::ranges::mismatch(rest, below).in1};
    }
    return 0;
  }

  std::size_t MatchAt(std::string_view text, std::size_t at) const {
    if (!options_.whole_words) return LongestIn(text.substr(at));
    if (IsWordBefore(text, at, Edge::kNoWordBefore, options_)) return 0;
    std::size_t size = LongestIn(text.substr(at));
    while (size > 0 && IsWordAt(text, at + size, Edge::kNoWordAfter, options_))
      size = LongestIn(text.substr(at, size - 1));
    return size;
  }

  std::optional<RegexSpan> Find(std::string_view text, std::size_t from) const override {
    for (std::size_t at = from; at < text.size(); ++at) {
      if (at % 4096 == 0) CheckBudget();
      if (!MayStart(text.substr(at))) continue;
      if (const std::size_t size = MatchAt(text, at); size > 0) return RegexSpan{at, at + size};
    }
    return std::nullopt;
  }

  const RegexOptions options_;
  std::vector<std::uint64_t> masks_;  // One for each size that a text's start has.
  std::vector<std::uint64_t> starts_;
  const int shift_;
};

bool IsPlain(std::string_view pattern, const RegexOptions& options) {
  CheckBudget();
  const std::string_view special = options.syntax == RegexSyntax::kFixed       ? "\n"
                                   : options.syntax == RegexSyntax::kGrepBasic ? "\n\\.[*^$"
                                                                               : "\n\\.[*^$+?(){|";
  if (pattern.find_first_of(special) != std::string_view::npos) return false;
  return options.whole_line || (!pattern.empty() && (options.bytes || IsValidUtf8(pattern)));
}

}  // namespace

std::shared_ptr<const Matcher> MakeListMatcher(std::span<const std::string> patterns,
                                               const RegexOptions& options) {
  // A shorter list is left to the DFA.
  const std::size_t least_size = options.whole_line ? 1 << 10 : 24 << 10;
  if (patterns.size() < 2 || options.ignore_case || options.newlines != RegexNewlines::kLines)
    return nullptr;
  std::size_t size = 0;
  for (const std::string& pattern : patterns) {
    if (!IsPlain(pattern, options)) return nullptr;
    size += pattern.size();
  }
  if (size < least_size) return nullptr;
  if (options.whole_line) return std::make_shared<WholeLines>(patterns, size);
  return std::make_shared<Texts>(patterns, size, options);
}

}  // namespace shunt::regex
