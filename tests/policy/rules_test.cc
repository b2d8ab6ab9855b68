// The indexed rule evaluator against a naive model, on seeded random profiles.
#include "policy/rules/rules.h"

#include <fnmatch.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace shunt::policy {
namespace {

using Words = std::vector<std::string>;

constexpr int kProfiles = 300;
constexpr int kQueries = 60;

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::size_t Below(std::size_t bound) { return engine_() % bound; }
  std::string OneOf(const Words& choices) { return choices[Below(choices.size())]; }
  Words Several(const Words& choices, std::size_t most) {
    Words words(Below(most + 1));
    for (std::string& word : words) word = OneOf(choices);
    return words;
  }
  std::string PathOf(const Words& names) {
    std::string path = "/" + OneOf(names);
    for (const std::string& name : Several(names, 3)) path += "/" + name;
    return path;
  }
  std::string Path() { return PathOf({"a", "b", "ab", "a.env", "b.env"}); }
  std::string PathPattern() {
    const Words names{"a", "b", "ab", "a", "b", "*", "a*", "*.env", "?", "[ab].env"};
    return Below(5) == 0 ? OneOf(names) : PathOf(names);
  }

 private:
  std::mt19937 engine_;
};

// How many whole components come before the first glob.
int ModelDepth(const std::string& pattern) {
  if (!pattern.contains('/')) return 0;
  const std::string literal = (pattern + "/").substr(0, pattern.find_first_of("*?["));
  return static_cast<int>(std::ranges::count(literal, '/')) - 1;
}

// The pattern's depth if it covers the path, else -1.
int ModelCover(const std::string& pattern, std::string path) {
  const bool is_anchored = pattern.contains('/');
  for (; !path.empty(); path.resize(path.rfind('/'))) {
    const std::string subject = is_anchored ? path : path.substr(path.rfind('/') + 1);
    if (fnmatch(pattern.c_str(), subject.c_str(), 0) != 0) continue;
    return ModelDepth(pattern);
  }
  return -1;
}

int ModelBest(const Words& patterns, const std::string& path) {
  int best = -1;
  for (const std::string& pattern : patterns) best = std::max(best, ModelCover(pattern, path));
  return best;
}

std::string ModelJudgePath(const Profile& profile, const std::string& path,
                           const std::string& command) {
  std::string reason;
  int best = -1;
  for (const auto* rules : {&profile.deny, &profile.ask}) {
    for (const Rule& rule : *rules) {
      const int length = ModelBest(rule.paths, path);
      if (length <= best || (!rule.commands.empty() && rule.commands.front() != command)) continue;
      best = length;
      reason = rule.reason;
    }
  }
  return reason;
}

bool ModelHides(const Profile& profile, const std::string& path) {
  const int hiding = ModelBest(profile.hide_paths, path);
  const auto leads_through = [&](const std::string& shown) {
    return ModelDepth(shown) > hiding &&
           (shown + "/").substr(0, shown.find_first_of("*?[")).starts_with(path + "/");
  };
  return hiding >= 0 && ModelBest(profile.show_paths, path) <= hiding &&
         std::ranges::none_of(profile.show_paths, leads_through);
}

std::string ReasonOf(const Refusal* refusal) { return refusal != nullptr ? refusal->reason : ""; }

TEST(Rules, JudgePathsAsTheModelDoes) {
  int refused = 0;
  int hidden = 0;
  for (unsigned seed = 0; seed < kProfiles; ++seed) {
    Dice dice(seed);
    Profile profile;
    for (int i = 0; i < 6; ++i) {
      (dice.Below(2) == 0 ? profile.deny : profile.ask)
          .push_back({std::to_string(i),
                      dice.Several({"rm", "cat"}, 1),
                      {dice.PathPattern(), dice.PathPattern()}});
      (dice.Below(2) == 0 ? profile.hide_paths : profile.show_paths).push_back(dice.PathPattern());
    }
    const Rules rules = Rules::Compile("p", profile).value();
    for (int i = 0; i < kQueries; ++i) {
      const std::string path = dice.Path();
      const Words words{dice.OneOf({"rm", "cat"})};
      const std::string reason = ReasonOf(rules.JudgePath(path, words));
      ASSERT_EQ(reason, ModelJudgePath(profile, path, words.front())) << seed << " " << path;
      ASSERT_EQ(rules.HidesPath(path), ModelHides(profile, path)) << seed << " " << path;
      refused += reason.empty() ? 0 : 1;
      hidden += rules.HidesPath(path) ? 1 : 0;
    }
  }
  for (const int count : {refused, hidden}) {
    EXPECT_GT(count, kProfiles * kQueries / 10);
    EXPECT_LT(count, kProfiles * kQueries * 9 / 10);
  }
}

// What rm's words mean: its options as letters, and its operands.
std::pair<std::string, Words> ModelMeaning(const Words& words) {
  std::pair<std::string, Words> meaning;
  for (const std::string& word : words) {
    if (word.starts_with("--")) {
      meaning.first += word[2];
    } else if (word.starts_with('-')) {
      meaning.first += word.substr(1);
    } else {
      meaning.second.push_back(word);
    }
  }
  return meaning;
}

bool ModelCoversCommand(const std::string& name, const Words& wanted, const Words& given) {
  const auto fits = [](const std::string& pattern, const std::string& word) {
    return pattern == "*" || pattern == word;
  };
  const auto is_prefix = [&](const Words& start, const Words& all) {
    return std::ranges::mismatch(start, all, fits).in1 == start.end();
  };
  if (name == "rm") {
    const auto [options, operands] = ModelMeaning(given);
    const auto [wanted_options, wanted_operands] = ModelMeaning(wanted);
    return is_prefix(wanted, given) ||
           (wanted_options.find_first_not_of(options) == std::string::npos &&
            is_prefix(wanted_operands, operands));
  }
  std::span<const std::string> rest = given;
  if (name == "git" && !wanted.empty() && !wanted[0].starts_with('-') && wanted[0] != "*") {
    while (!rest.empty() && rest[0].starts_with('-')) rest = rest.subspan(1);
    if (rest.empty() || rest[0] != wanted[0]) return false;
  }
  std::size_t matched = 0;
  for (const std::string& word : rest)
    matched += matched < wanted.size() && fits(wanted[matched], word) ? 1 : 0;
  return matched == wanted.size();
}

TEST(Rules, JudgeCommandsAsTheModelDoes) {
  const Words vocabulary{"-r", "-f", "-rf", "-v", "--force", "--recursive", "x", "y", "*"};
  for (unsigned seed = 0; seed < kProfiles; ++seed) {
    Dice dice(seed);
    const std::string name = dice.OneOf({"rm", "git", "make"});
    const Words wanted = dice.Several(vocabulary, 3);
    std::string pattern = name;
    for (const std::string& word : wanted) pattern += " " + word;
    const Rules rules = Rules::Compile("p", {.deny = {{"no", {pattern}}}}).value();
    for (int i = 0; i < kQueries; ++i) {
      const Words given = dice.Several(vocabulary, 5);
      Words words{dice.OneOf({"", "/bin/"}) + name};
      words.insert(words.end(), given.begin(), given.end());
      CommandWords command(words);
      ASSERT_EQ(rules.JudgeCommand(command) != nullptr, ModelCoversCommand(name, wanted, given))
          << pattern << " on " << testing::PrintToString(words);
    }
  }
}

}  // namespace
}  // namespace shunt::policy
