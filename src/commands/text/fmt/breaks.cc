#include "commands/text/fmt/breaks.h"

#include "base/tasks/budget.h"
#include "base/text/text.h"

namespace shunt::commands::filling {
namespace {

constexpr std::int64_t Square(std::int64_t n) { return n * n; }
constexpr std::int64_t MissCost(std::int64_t columns) { return Square(10 * columns); }

constexpr std::int64_t kLineCost = Square(70);
constexpr std::int64_t kSentenceBonus = Square(50);
constexpr std::int64_t kPunctuationBonus = Square(40);
constexpr std::int64_t kAbbreviationCost = Square(600);
constexpr std::int64_t kWidowCost = Square(200);
constexpr std::int64_t kOrphanCost = Square(150);
constexpr std::int64_t kLaterCutBonus = Square(3);

bool IsPunctuation(char c) { return c > ' ' && c <= '~' && !IsAlnum(c); }

// Of starting a line with words[at].
std::int64_t BreakCost(std::span<const Word> words, std::size_t at) {
  std::int64_t cost = kLineCost;
  if (at > 0) {
    const Word& before = words[at - 1];
    if (before.has_period) {
      cost += before.ends_sentence ? -kSentenceBonus : kAbbreviationCost;
    } else if (IsPunctuation(before.text.back())) {
      cost -= kPunctuationBonus;
    } else if (at > 1 && words[at - 2].ends_sentence) {
      cost += kWidowCost / (before.size() + 2);
    }
  }
  const Word& word = words[at];
  if (std::string_view("(['`\"").contains(word.text.front())) return cost - kPunctuationBonus;
  return word.ends_sentence ? cost + kOrphanCost / (word.size() + 2) : cost;
}

// Of a line of this length, and of all that follows from words[next] on.
std::int64_t RestCost(std::span<const Word> words, std::size_t next, std::int64_t length,
                      std::int64_t goal) {
  if (next == words.size()) return 0;
  const Word& word = words[next];
  const bool before_last = word.next_line == words.size();
  return word.cost + MissCost(goal - length) +
         (before_last ? 0 : MissCost(length - word.line_length) / 2);
}

}  // namespace

Word::Word(std::string_view spelling) : text(spelling) {
  const std::size_t last = spelling.find_last_not_of(")]'\"");
  has_period = last != std::string_view::npos && std::string_view(".?!").contains(spelling[last]);
}

void ChooseBreaks(std::span<Word> words, const Shape& shape) {
  CheckBudget();
  for (std::size_t start = words.size(); start-- > 0;) {
    Word& word = words[start];
    word.cost = INT64_MAX;
    std::int64_t length = (start == 0 ? shape.first_indent : shape.other_indent) + word.size();
    for (std::size_t next = start + 1;; ++next) {
      // An absurd indent must not overflow the squares.
      length = std::min<std::int64_t>(length, 1 << 20);
      std::int64_t cost = RestCost(words, next, length, shape.goal);
      if (start == 0 && shape.previous_length > 0) {
        cost += MissCost(length - shape.previous_length) / 2;
      }
      if (cost < word.cost) {
        word.cost = cost;
        word.next_line = next;
        word.line_length = length;
      }
      if (next == words.size()) break;
      length += words[next - 1].space + words[next].size();
      if (length >= shape.width) break;
    }
    word.cost += BreakCost(words, start);
  }
}

std::size_t ChooseCut(std::span<const Word> words) {
  std::size_t cut = words.size();
  std::int64_t best = INT64_MAX / 2;
  for (std::size_t at = words[0].next_line; at < words.size(); at = words[at].next_line) {
    const std::size_t next = words[at].next_line;
    const std::int64_t cost = words[at].cost - (next < words.size() ? words[next].cost : 0);
    if (cost < best) {
      best = cost;
      cut = at;
    }
    best += kLaterCutBonus;
  }
  return cut;
}

}  // namespace shunt::commands::filling
