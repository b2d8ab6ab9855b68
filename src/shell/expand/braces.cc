#include "shell/expand/braces.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text/text.h"
#include "shell/expand/arithmetic.h"
#include "shell/expand/fields.h"
#include "shell/quoting.h"

namespace shunt::shell {
namespace {

using Words = std::vector<std::string>;

constexpr size_t kNone = std::string_view::npos;

struct Range {
  int64_t first = 0;
  int64_t last = 0;
  uint64_t step = 1;
  size_t width = 0;  // To which numbers are padded with zeros.
  bool is_letters = false;
};

std::optional<int64_t> ParseBound(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return ParseInteger(text);
}

bool IsPadded(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  return number.size() > 1 && number.front() == '0';
}

// FIRST..LAST or FIRST..LAST..STEP
std::optional<Range> ParseRange(std::string_view text) {
  const size_t dots = text.find("..");
  if (dots == kNone) return std::nullopt;
  const std::string_view first = text.substr(0, dots);
  std::string_view last = text.substr(dots + 2);
  Range range;
  if (const size_t more = last.find(".."); more != kNone) {
    const std::optional<int64_t> step = ParseBound(last.substr(more + 2));
    if (!step.has_value()) return std::nullopt;
    range.step = std::max<uint64_t>(*step < 0 ? -static_cast<uint64_t>(*step) : *step, 1);
    last = last.substr(0, more);
  }
  range.is_letters = first.size() == 1 && last.size() == 1 && IsAlpha(first[0]) && IsAlpha(last[0]);
  const std::optional<int64_t> from = range.is_letters ? first[0] : ParseBound(first);
  const std::optional<int64_t> to = range.is_letters ? last[0] : ParseBound(last);
  if (!from.has_value() || !to.has_value()) return std::nullopt;
  range.first = *from;
  range.last = *to;
  if (IsPadded(first) || IsPadded(last)) range.width = std::max(first.size(), last.size());
  return range;
}

NumberRange NumbersOf(const Range& range) {
  const auto first = static_cast<uint64_t>(range.first);
  if (range.first <= range.last)
    return {range.first, range.step, (range.last - first) / range.step};
  return {range.first, -range.step, (first - range.last) / range.step};
}

std::string Spell(const Range& range, int64_t value) {
  if (range.width != 0) return fmt::format("{:0{}}", value, range.width);
  if (!range.is_letters) return std::string(Decimal(value).view());
  // The backslash lies between Z and a, and is lost to quote removal.
  return value == '\\' ? "''" : std::string(1, static_cast<char>(value));
}

class BraceExpander {
 public:
  explicit BraceExpander(const syntax::Word& word) {
    for (const syntax::Part& part : word.parts) {
      if (part.kind == syntax::PartKind::kQuoted) {
        text_ += SingleQuote(part.text);
      } else if (part.kind == syntax::PartKind::kBadCommand) {
        text_ += fmt::format("$(eval {})", SingleQuote(part.text));
      } else {
        text_ += part.text;
      }
      if (part.kind == syntax::PartKind::kLiteral) live_ += part.text;
      live_.resize(text_.size(), '\'');
    }
  }

  Words ExpandAll() { return Expand(live_); }

 private:
  std::string_view TextOf(std::string_view live) const {
    return std::string_view(text_).substr(live.data() - live_.data(), live.size());
  }

  // The first `wanted` outside nested braces. A closing brace needs a comma or two dots before it.
  static size_t FindOutermost(std::string_view live, char wanted) {
    CheckBudget();
    size_t depth = 0;
    bool may_end = wanted != '}';
    for (size_t next = 0; next < live.size(); ++next) {
      const std::string_view rest = live.substr(next);
      if (depth == 0 && may_end && rest[0] == wanted) return next;
      if (rest[0] == '{') ++depth;
      if (rest[0] == '}' && depth > 0) --depth;
      if (depth == 0 && (rest[0] == ',' || (rest.starts_with("..") && !rest.starts_with("..}")))) {
        may_end = true;
      }
    }
    return kNone;
  }

  Words Expand(std::string_view live) {
    CheckStack();
    Words words = {""};
    size_t open = live.find('{', live.starts_with("{}") ? 1 : 0);
    while (open != kNone) {
      const size_t size = FindOutermost(live.substr(open + 1), '}');
      if (size == kNone) {
        open = live.find('{', open + 1);
        continue;
      }
      words = Combine(words, TextOf(live.substr(0, open)), Choices(live.substr(open + 1, size)));
      live.remove_prefix(open + size + 2);
      open = live.find('{', live.starts_with("{}") ? 1 : 0);
    }
    return live.empty() ? std::move(words) : Combine(words, TextOf(live), {""});
  }

  Words Choices(std::string_view inside) {
    if (const std::optional<Range> range = ParseRange(inside)) return Count(*range);
    if (!inside.contains(',')) return {fmt::format("{{{}}}", TextOf(inside))};
    Words choices;
    while (true) {
      const size_t comma = FindOutermost(inside, ',');
      for (std::string& word : Expand(inside.substr(0, comma))) choices.push_back(std::move(word));
      if (comma == kNone) return choices;
      inside.remove_prefix(comma + 1);
    }
  }

  // Charges for a list before it is built, so that a huge one fails at once.
  Words Reserve(double count, double bytes_each) {
    constexpr double kMostBytes = 1e15;
    charge_.Add(
        static_cast<size_t>(std::min(count * (sizeof(std::string) + bytes_each), kMostBytes)));
    Words words;
    words.reserve(static_cast<size_t>(count));
    return words;
  }

  Words Count(const Range& range) {
    NumberRange numbers = NumbersOf(range);
    Words words = Reserve(static_cast<double>(numbers.steps) + 1, static_cast<double>(range.width));
    do {
      CheckBudget();
      words.push_back(Spell(range, numbers.first));
    } while (numbers.Advance());
    return words;
  }

  static double MeanSize(const Words& words) {
    double bytes = 0;
    for (const std::string& word : words) bytes += static_cast<double>(word.size());
    return bytes / static_cast<double>(words.size());
  }

  Words Combine(const Words& heads, std::string_view middle, Words tails) {
    if (heads.size() == 1 && heads.front().empty() && middle.empty()) return tails;
    Words words = Reserve(static_cast<double>(heads.size()) * static_cast<double>(tails.size()),
                          MeanSize(heads) + static_cast<double>(middle.size()) + MeanSize(tails));
    for (const std::string& head : heads) {
      for (const std::string& tail : tails) {
        CheckBudget();
        words.emplace_back(head).append(middle).append(tail);
      }
    }
    return words;
  }

  std::string text_;
  std::string live_;  // The same, with a quote in place of each byte that braces do not act on.
  LazyCharge charge_;
};

}  // namespace

std::vector<std::string> ExpandBraces(const syntax::Word& word) {
  return BraceExpander(word).ExpandAll();
}

std::optional<NumberRange> ParseNumberRange(std::string_view text) {
  if (!text.starts_with('{') || !text.ends_with('}')) return std::nullopt;
  const std::optional<Range> range = ParseRange(text.substr(1, text.size() - 2));
  if (!range || range->is_letters || range->width != 0) return std::nullopt;
  return NumbersOf(*range);
}

}  // namespace shunt::shell
