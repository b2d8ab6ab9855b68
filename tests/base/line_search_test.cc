// The DFA against the backtracker, which the recorded cases hold to GNU's answers.
#include <gtest/gtest.h>

#include <random>

#include "base/regex/backtracker.h"
#include "base/regex/dfa.h"
#include "base/regex/parser.h"
#include "base/text/text.h"

namespace shunt::regex {
namespace {

std::string Draw(std::mt19937& dice, std::string_view choices, std::size_t most) {
  const std::vector<std::string_view> parts = Split(choices, ',');
  std::string text;
  for (std::size_t count = dice() % (most + 1); count > 0; --count)
    text += parts[dice() % parts.size()];
  return text;
}

std::vector<std::size_t> StartsOf(const std::vector<RegexSpan>& lines) {
  std::vector<std::size_t> starts;
  starts.reserve(lines.size());
  for (const RegexSpan& line : lines) starts.push_back(line.begin);
  return starts;
}

TEST(Dfa, AgreesWithTheBacktracker) {
  constexpr std::string_view kSyntax =
      R"(a,b,A,é,П,東, ,.,*,+,?,{2},|,^,$,(a|b ),(é*),[ab],[^a],[пé],\w,\W,\b,\<,\>,[[:upper:]])";
  constexpr std::string_view kText = "a,b,A, ,_,é,É,п,東,😀,\n,\n,\xe6,\xe6\x9d,\xa9,\xe0\x80\x80";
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
