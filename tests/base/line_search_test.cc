// The DFA against the backtracker, which the recorded cases hold to GNU's answers.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/regex/backtracker.h"
#include "base/regex/dfa.h"
#include "base/regex/parser.h"
#include "base/text/lanes.h"
#include "base/text/text.h"
#include "draw.h"

namespace shunt::regex {
namespace {

std::vector<std::size_t> StartsOf(const std::vector<RegexSpan>& lines) {
  std::vector<std::size_t> starts;
  starts.reserve(lines.size());
  for (const RegexSpan& line : lines) starts.push_back(line.begin);
  return starts;
}

std::vector<std::size_t> StartsThroughFilter(const Regex& regex, std::string_view text) {
  // It is long enough to get a filter, and has no candidate that would speak against one.
  const std::string sample(64 << 10, '\n');
  std::vector<RegexSpan> found;
  regex.FindLines(sample, 0, '\n', found);
  std::vector<std::size_t> starts;
  for (const int bits : {128, 256, 512}) {
    most_vector_bits = bits;
    found.clear();
    for (std::size_t at = 0; at < text.size();) at = regex.FindLines(text, at, '\n', found);
    EXPECT_TRUE(bits == 128 || StartsOf(found) == starts) << bits;
    starts = StartsOf(found);
  }
  return starts;
}

TEST(Dfa, AgreesWithTheBacktracker) {
  constexpr std::string_view kSyntax =
      R"(a,b,i,A,é,П,東, ,.,*,+,?,{2},|,^,$,(a|b ),(é*),[ab],[^a],[пé],\w,\W,\b,\<,\>,[[:upper:]])";
  constexpr std::string_view kText =
      "a,b,I,ı,A, ,_,é,É,п,東,😀,\n,\n,\xe6,\xe6\x9d,\xa9,\xe0\x80\x80";
  std::mt19937 dice(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 4000; ++round) {
    const std::string pattern = Draw(dice, kSyntax, 5);
    const RegexOptions options{.syntax = RegexSyntax::kGrepExtended,
                               .ignore_case = dice() % 3 == 0,
                               .newlines = static_cast<RegexNewlines>(dice() % 3),
                               .whole_words = dice() % 6 == 0,
                               .bytes = dice() % 5 == 0};
    const Tree tree = Parse({&pattern, 1}, options);
    const Program program(tree);
    Dfa dfa(tree);
    ASSERT_TRUE(dfa.is_usable()) << pattern;
    for (int turn = 0; turn < 6; ++turn) {
      const std::string text = Draw(dice, kText, turn < 4 ? 6 : 60);
      SCOPED_TRACE(testing::Message() << round << ": " << pattern << " on " << text);
      ASSERT_EQ(dfa.Contains(text), Backtrack(program, {text}).has_value());
      if (options.newlines != RegexNewlines::kLines || text.empty()) continue;
      std::vector<std::size_t> expected;
      for (const std::string_view line : Split(text, '\n')) {
        const auto start = static_cast<std::size_t>(line.data() - text.data());
        if (start < text.size() && Backtrack(program, {line})) expected.push_back(start);
      }
      std::vector<RegexSpan> found;
      ASSERT_TRUE(dfa.FindLines(text, 0, found));
      ASSERT_EQ(StartsOf(found), expected);
    }
  }
}

TEST(Filter, FindsTheLinesThatTheBacktrackerDoes) {
  constexpr std::string_view kSyntax =
      R"(a,b,i,ab,ba,A,é,П,東, ,.,*,+,?,{2},{3},|,^,$,(a|b ),(ab|\bé),(é*),[ab],[^a],[пé],\w,\b,\<)"
      ",(.)b\\1,abababababababababababababa";
  constexpr std::string_view kText = "a,b,I,ı,ab,A, ,_,x,xx,xyz,é,É,п,П,東,\n,\n,\xe6,\xa9";
  std::mt19937 dice(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::string text;
  while (text.size() < 3000) text += Draw(dice, kText, 100);
  text += "ababababababababababababab\nabababababababababababababa";
  for (int round = 0; round < 3000; ++round) {
    const std::string pattern = Draw(dice, kSyntax, 5);
    const RegexOptions options{.syntax = RegexSyntax::kGrepExtended,
                               .ignore_case = dice() % 3 == 0,
                               .newlines = RegexNewlines::kLines,
                               .whole_words = dice() % 6 == 0,
                               .bytes = dice() % 5 == 0};
    const Expected<Regex> regex = Regex::CompileAny({&pattern, 1}, options);
    if (!regex) continue;
    const Tree tree = Parse({&pattern, 1}, options);
    // Nested repetitions would take for ever.
    const auto repeats = [](char c) { return c == '*' || c == '+'; };
    if (tree.has_back_references && std::ranges::count_if(pattern, repeats) > 1) continue;
    const Program program(tree);
    std::vector<std::size_t> expected;
    for (const std::string_view line : Split(text, '\n')) {
      if (Backtrack(program, {line})) expected.push_back(line.data() - text.data());
    }
    ASSERT_EQ(StartsThroughFilter(*regex, text), expected) << round << ": " << pattern;
  }
}

TEST(Filter, LetsPassAllThatAPerlExpressionMatches) {
  constexpr std::string_view kSyntax =
      R"(ab,ab,ba,é,A, ,.,*,+,?,*?,++,{2},{0},{,},|,^,$,(?:a|b ),(?=ab),(?<=ab),(?<=a|ba),(?<!ba),(?<n>ab),[^a],[]a],)"
      R"([\]a],[[:alpha:]],\w,\W,\d,\b,\K,\.,\p{L},\pL,\Qa.\E,(?i),\x61,(a)\1,],})";
  constexpr std::string_view kText = "a,b,ab,ba,AB,1,.,],{,}, ,é,É,\n,\n,\xa9";
  std::mt19937 dice(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::string text;
  while (text.size() < 3000) text += Draw(dice, kText, 100);
  text += 'x';
  for (int round = 0; round < 6000; ++round) {
    const std::string pattern = Draw(dice, kSyntax, 5);
    const Expected<Regex> regex =
        Regex::CompileAny({&pattern, 1}, {.syntax = RegexSyntax::kPerl,
                                          .ignore_case = dice() % 3 == 0,
                                          .newlines = RegexNewlines::kLines,
                                          .bytes = dice() % 5 == 0});
    if (!regex) continue;
    std::vector<std::size_t> expected;
    for (const std::string_view line : Split(text, '\n')) {
      if (regex->Contains(line)) expected.push_back(line.data() - text.data());
    }
    ASSERT_EQ(StartsThroughFilter(*regex, text), expected) << round << ": " << pattern;
  }
}

TEST(CharSet, KnowsEveryOtherCaseOfALetter) {
  for (char32_t code = 0x80; code < 0x20000; ++code) {
    for (const char32_t other : {ToLower(code), ToUpper(code)}) {
      if (other == code) continue;
      for (const bool unicode_rules : {false, true}) {
        CharSet set;
        set.AddCharacters(other, other);
        set.Finish(/*negated=*/false, {.ignore_case = true, .unicode_rules = unicode_rules});
        const bool is_same =
            unicode_rules ? code != U'ı' && code != U'İ' : ToUpper(other) == ToUpper(code);
        EXPECT_EQ(std::ranges::count(set.FewBeyondAscii().value_or(std::vector<char32_t>()), code),
                  is_same ? 1 : 0)
            << static_cast<unsigned>(code);
      }
    }
  }
}

TEST(Utf8, IsValidAsTheDecoderHasIt) {
  for (int first = 0x7F; first < 0x100; ++first) {
    for (int second = 0x7F; second <= 0xC2; ++second) {
      for (const char* rest : {"", "a", "\x80", "\xbf\xbf", "\x80\x80\x80", "\xc0"}) {
        const std::string text =
            std::string{static_cast<char>(first), static_cast<char>(second)} + rest;
        bool is_valid = true;
        for (std::size_t at = 0; at < text.size(); at += DecodeRune(text.substr(at)).size)
          is_valid &= DecodeRune(text.substr(at)).valid;
        ASSERT_EQ(IsValidUtf8(text), is_valid) << first << ' ' << second;
      }
    }
  }
}

TEST(Dfa, GivesUpOnTooManyStatesAndTheAnswerStillComes) {
  std::mt19937 dice(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::string text;
  while (text.size() < 400'000) text += Draw(dice, "a,b", 100);
  const std::string pattern = "a[ab]{24}[cd]";
  const Tree tree = Parse({&pattern, 1}, {});
  EXPECT_EQ(Dfa(tree).Contains(text), std::nullopt);
  const Regex regex = Regex::Compile(pattern).value();
  EXPECT_FALSE(regex.Contains(text));
  EXPECT_TRUE(regex.Contains(text + std::string(25, 'a') + 'c'));
}

}  // namespace
}  // namespace shunt::regex
