// The linear search for Perl expressions against PCRE2 alone.
#include <gtest/gtest.h>

#include <array>
#include <random>

#include "base/regex/regex.h"
#include "base/tasks/budget.h"
#include "base/text/lanes.h"
#include "base/text/unicode.h"
#include "draw.h"

namespace shunt::regex {
namespace {

using Spans = std::vector<std::pair<std::size_t, std::size_t>>;

Expected<Regex> CompilePerl(const std::string& pattern, RegexOptions options) {
  options.syntax = RegexSyntax::kPerl;
  return Regex::CompileAny({&pattern, 1}, options);
}

// Up to the first that is open.
Spans AllMatches(const Regex& regex, std::string_view text) {
  Spans spans;
  for (std::size_t from = 0; const std::optional<RegexSpan> match = regex.Search(text, from);) {
    spans.emplace_back(match->begin, match->end);
    from = std::max(match->end, from + 1);
    while (from < text.size() && IsContinuation(text[from])) ++from;
  }
  return spans;
}

constexpr std::string_view kPerlItems =
    R"(a;b;ab;ba;k;é;П;東; ;\n;\n;.;.*;.*?;*;+;?;*?;+?;??;{2};{0,3};{1,2}?;++;|;^;$;\A;\z;\b;\B;\K;)"
    R"((a|ab);(?:b\n|\s);(a*);(|a);(?s:.);(?s);(?m);(?-m);(?i);(?x);(?x: a | \  b );(?-i);(?i:aÉ);[ab];[^a];[^\n];)"
    R"([]\s];[[:alpha:]];[a-яé];\w;\W;\s;\S;\d;\p{Lu};\x61;\.;{;(?=ab);(?<=a);(?!\w);(a)\1;(?>a+))";
constexpr std::string_view kPerlText =
    "a;a;b;ab;A;K;\u212a;1;\u0663; ;\u00a0;.;{;é;É;п;П;東;😀;the quick fox went out to lie down in "
    "the sun;\n;\n;\n";

RegexOptions DrawOptions(std::mt19937& dice) {
  const bool bytes = dice() % 6 == 0;
  return {.ignore_case = dice() % 4 == 0,
          .newlines = std::array{RegexNewlines::kOrdinary, RegexNewlines::kLines,
                                 RegexNewlines::kMultiline, RegexNewlines::kMultiline}[dice() % 4],
          .whole_words = dice() % 8 == 0,
          .whole_line = dice() % 12 == 0,
          .bytes = bytes,
          .unicode_rules = !bytes && dice() % 3 != 0};
}

TEST(SpanFinder, FindsWhatPcre2Does) {
  std::mt19937 dice(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 4000; ++round) {
    std::string text;
    while (text.size() < 2000) text += Draw(dice, kPerlText, 100, ';');
    const std::string pattern = Draw(dice, kPerlItems, 6, ';');
    const RegexOptions options = DrawOptions(dice);
    const Expected<Regex> regex = CompilePerl(pattern, options);
    if (!regex) continue;
    most_vector_bits = 128 << round % 3;
    // A comment leaves it all to PCRE2.
    ASSERT_EQ(AllMatches(*regex, text), AllMatches(*CompilePerl("(?#)" + pattern, options), text))
        << round << ": " << pattern;
  }
  most_vector_bits = 512;
}

TEST(SpanFinder, SkipsToWhatEndsALazyRepeatOrIsLookedAhead) {
  std::mt19937 dice(4);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const std::string words = std::string(kPerlText) + ";and there it lay until the day was done";
  for (int round = 0; round < 4000; ++round) {
    std::string text;
    while (text.size() < 2000) text += Draw(dice, words, 100, ';');
    const std::string end =
        Draw(dice, R"(a;b;ab;e;th;y w;é;k;\n;\s;\s*;\w+;^;$;\b;|;\Z;|\Z;(?s:.))", 3, ';');
    std::string pattern = Draw(dice, R"(;(?s);(?<=a);(?<=th);(?<=é);a\K;\n\K;k\K)", 2, ';');
    pattern += Draw(dice, kPerlItems, 2, ';');
    pattern += Draw(dice, "(?s:.*?);.*?", 1, ';');
    pattern += dice() % 3 == 0 ? end : "(?=" + end + ")";
    const RegexOptions options = DrawOptions(dice);
    const Expected<Regex> regex = CompilePerl(pattern, options);
    if (!regex) continue;
    Spans expected;
    try {
      expected = AllMatches(*CompilePerl("(?#)" + pattern, options), text);
    } catch (const BudgetEnded&) {
      continue;  // PCRE2 has backtracked too much.
    }
    ASSERT_EQ(AllMatches(*regex, text), expected) << round << ": " << pattern;
  }
}

TEST(SpanFinder, MatchesNoStrayByte) {
  std::mt19937 dice(3);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    while (text.size() < 2000)
      text += Draw(dice, kPerlText, 9, ';') + Draw(dice, "\xa9;\xe6;\xe6\x9d;\xe0\x80\x80", 1, ';');
    // PCRE2 has ways of its own with an empty match beside one.
    const std::string pattern = "(?:" + Draw(dice, kPerlItems, 5, ';') + ")[^b]";
    const RegexOptions options = DrawOptions(dice);
    const Expected<Regex> regex = CompilePerl(pattern, options);
    if (!regex) continue;
    ASSERT_EQ(AllMatches(*regex, text), AllMatches(*CompilePerl("(?#)" + pattern, options), text))
        << round << ": " << pattern;
  }
}

TEST(SpanFinder, SettlesOnlyWhatNoMoreTextCanChange) {
  std::mt19937 dice(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    while (text.size() < 2000) text += Draw(dice, kPerlText, 100, ';');
    const std::size_t cut = text.rfind('\n', 1900) + 1;
    const std::string pattern = Draw(dice, kPerlItems, 6, ';');
    RegexOptions options = DrawOptions(dice);
    const Expected<Regex> closed = CompilePerl("(?#)" + pattern, options);
    if (!closed || pattern.contains("\\K")) continue;
    options.is_open_ended = true;
    Spans early = AllMatches(*CompilePerl(pattern, options), text.substr(0, cut));
    const bool is_open = !early.empty() && early.back().second == RegexSpan::kUnset;
    const std::size_t settled = is_open ? early.back().first : cut;
    Spans whole = AllMatches(*closed, text);
    for (Spans* spans : {&early, &whole})
      std::erase_if(*spans, [&](const auto& span) { return span.first >= settled; });
    ASSERT_EQ(early, whole) << round << ": " << pattern;
  }
}

TEST(SpanFinder, AnswersWherePcre2WouldBacktrackTooMuch) {
  const RegexOptions options{.newlines = RegexNewlines::kMultiline};
  std::string text;
  while (text.size() < 200'000) text += "a needle ";
  EXPECT_EQ(AllMatches(*CompilePerl(".*needle.*\nend", options), text + "\nnot the end"), Spans());
  EXPECT_EQ(AllMatches(*CompilePerl(".*needle.*\nend", options), text + "\nend"),
            (Spans{{0, text.size() + 4}}));
  EXPECT_EQ(AllMatches(*CompilePerl("(a+)+$", options), std::string(60, 'a') + "b a"),
            (Spans{{62, 63}}));
}

TEST(SpanFinder, GivesUpOnTooManyStatesAndTheAnswerStillComes) {
  std::mt19937 dice(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::string text;
  while (text.size() < 600'000) text += Draw(dice, "a;b", 100, ';');
  const std::size_t size = text.size();
  text += std::string(25, 'a') + 'c';
  EXPECT_EQ(AllMatches(*CompilePerl(R"(a[^x]{24}[^ab])", {}), text), (Spans{{size, size + 26}}));
}

}  // namespace
}  // namespace shunt::regex
