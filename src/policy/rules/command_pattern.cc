#include "policy/rules/command_pattern.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text/path.h"
#include "base/text/text.h"
#include "policy/admission/command_texts.h"
#include "policy/catalog.h"
#include "toolkit/option_parser.h"

namespace shunt::policy {
namespace {

class MistakeFinder final : public WordSink {
 public:
  void OnOption(const Option& /*option*/, Setter::Value /*value*/) override {}
  void OnOperand(std::string_view /*word*/) override {}
  void OnMistake(std::string message) override {
    if (first.empty()) first = std::move(message);
  }

  std::string first;
};

// Blanks separate words, unless quotes hold them together.
Expected<std::vector<std::string>> SplitWords(std::string_view text) {
  std::vector<std::string> words;
  char quote = 0;
  bool in_word = false;
  for (const char c : text) {
    if (quote == 0 && IsSpace(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote == 0 && std::string_view("|&;<>").contains(c)) {
      return Fail("'{}' is the shell's, and never a command's word", c);
    }
    if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) return Fail("a quote is not closed");
  if (words.empty()) return Fail("it is empty");
  return words;
}

// "rm -*" means any word with a dash, so only a value may be a glob.
bool HasGlobAsOption(std::span<const std::string> words) {
  return std::ranges::any_of(words, [](std::string_view word) {
    return word.starts_with('-') && HasGlobCharacters(word.substr(0, word.find('=')));
  });
}

// Without "./" and doubled slashes, which never change the file that a word names.
std::string Tidied(std::string_view word) {
  std::string tidy = IsAbsolute(word) ? "/" : "";
  for (std::string_view rest = word, name; !(name = TakeComponent(rest)).empty();) {
    if (name != ".") tidy = JoinPath(tidy, name);
  }
  return tidy.empty() || word.starts_with('-') || word.ends_with('/') ? std::string(word) : tidy;
}

std::vector<std::string> Tidied(std::span<const std::string> words) {
  std::vector<std::string> tidy(words.begin(), words.end());
  for (std::string& word : std::span(tidy).subspan(1)) word = Tidied(word);
  return tidy;
}

std::vector<Pattern> Compile(std::span<const std::string> words) {
  std::vector<Pattern> patterns;
  for (const std::string& word : words) patterns.emplace_back(word);
  return patterns;
}

bool IsPrefix(std::span<const Pattern> patterns, std::span<const std::string> words) {
  return patterns.size() <= words.size() &&
         std::ranges::equal(patterns, words.first(patterns.size()), &Pattern::Matches);
}

bool IsInOrder(std::span<const Pattern> patterns, std::span<const std::string> words) {
  for (const std::string& word : words) {
    if (!patterns.empty() && patterns.front().Matches(word)) patterns = patterns.subspan(1);
  }
  return patterns.empty();
}

// The words from git's subcommand on. Its own options come before that.
std::span<const std::string> FromGitSubcommand(std::span<const std::string> words) {
  constexpr std::array kTakeValue{"-C",
                                  "-c",
                                  "--git-dir",
                                  "--work-tree",
                                  "--namespace",
                                  "--super-prefix",
                                  "--config-env",
                                  "--attr-source",
                                  "--shallow-file"};
  while (!words.empty() && words.front().starts_with('-')) {
    const bool has_value = words.size() > 1 && std::ranges::count(kTakeValue, words.front()) > 0;
    words = words.subspan(has_value ? 2 : 1);
  }
  return words;
}

}  // namespace

const Usage& CommandWords::usage() {
  if (!usage_) usage_ = UsageOf(words_);
  return *usage_;
}

std::vector<std::vector<std::string>> CommandWords::OtherSpellings() const {
  std::vector<std::vector<std::string>> spellings;
  if (std::vector<std::string> tidy = Tidied(words_); !std::ranges::equal(tidy, words_))
    spellings.push_back(std::move(tidy));
  // A script is known by its name or by its whole path, wherever it is run from.
  for (const std::string& script : ScriptOperands(words_)) {
    const std::string whole = cwd_.empty() ? script : NormalizePath(cwd_, script);
    for (std::size_t start = 0; start != std::string::npos; start = whole.find('/', start + 1)) {
      for (const std::string& end :
           {whole.substr(start), "./" + whole.substr(start + 1), whole.substr(start + 1)}) {
        std::vector<std::string>& words = spellings.emplace_back(words_.begin(), words_.end());
        std::replace(words.begin() + 1, words.end(), script, end);
      }
    }
  }
  return spellings;
}

Expected<CommandPattern> CommandPattern::Parse(std::string_view text) {
  const auto never = [&](std::string_view why) {
    return Fail("the command pattern '{}' can never match: {}", text, why);
  };
  auto words = SplitWords(text);
  if (!words) return never(words.error().message);
  words->front() = std::string(ProgramName(words->front()));
  CommandPattern pattern;
  pattern.words_ = Compile(*words);
  pattern.names_subcommand_ =
      words->size() > 1 && !(*words)[1].starts_with('-') && (*words)[1] != "*";

  const Command* spec = FindSpec(words->front());
  if (spec == nullptr || spec->options.empty() || HasGlobAsOption(*words)) return pattern;
  MistakeFinder mistake;
  ParseWords(*spec, std::span(*words).subspan(1), mistake);
  const bool lacks_value = mistake.first.contains("requires an argument");
  if (lacks_value) words->emplace_back("*");
  if (!mistake.first.empty() && !lacks_value) {
    // An interpreter's spec lists only the options that the built-in runtimes know.
    if (FindProgram(words->front()) == nullptr) return pattern;
    return never(mistake.first);
  }
  const Usage usage = spec->Inspect(*words);
  pattern.has_meaning_ = true;
  pattern.options_ = Compile(usage.options);
  pattern.operands_ = Compile(usage.operands);
  return pattern;
}

bool CommandPattern::MatchesByMeaning(CommandWords& command) const {
  const Usage& usage = command.usage();
  const auto is_given = [&](const Pattern& option) {
    return IsInOrder({&option, 1}, usage.options);
  };
  return std::ranges::all_of(options_, is_given) && IsPrefix(operands_, usage.operands);
}

bool CommandPattern::Covers(CommandWords& command) const {
  if (CoversAsSpelled(command)) return true;
  if (words_.size() == 1 || !Names(BaseName(command.words().front()))) return false;
  return std::ranges::any_of(command.OtherSpellings(), [this](const auto& words) {
    CommandWords respelled(words);
    return CoversAsSpelled(respelled);
  });
}

bool CommandPattern::CoversAsSpelled(CommandWords& command) const {
  const std::string& typed = command.words().front();
  const auto wanted = std::span(words_).subspan(1);
  const auto given = command.words().subspan(1);
  // Each of git's subcommands is also a program, such as git-push.
  if (constexpr std::string_view kDashed = "git-";
      names_subcommand_ && BaseName(typed).starts_with(kDashed) && Names("git") &&
      wanted.front().Matches(BaseName(typed).substr(kDashed.size())) &&
      IsInOrder(wanted.subspan(1), given))
    return true;
  if (!Names(typed) && !Names(BaseName(typed))) return false;
  if (IsPrefix(wanted, given)) return true;
  if (has_meaning_ && FindSpec(ProgramName(typed)) != nullptr) return MatchesByMeaning(command);
  if (names_subcommand_ && BaseName(typed) == "git") {
    const auto from_subcommand = FromGitSubcommand(given);
    return IsPrefix(wanted.first(1), from_subcommand) &&
           IsInOrder(wanted.subspan(1), from_subcommand.subspan(1));
  }
  return IsInOrder(wanted, given);
}

bool CommandPattern::Allows(CommandWords& command) const {
  if (!Names(ProgramName(command.words().front()))) return false;
  const auto wanted = std::span(words_).subspan(1);
  if (IsPrefix(wanted, command.words().subspan(1)) || (has_meaning_ && MatchesByMeaning(command)))
    return true;
  // Only for a script: elsewhere `./status` could pass for a subcommand.
  if (ScriptOperands(command.words()).empty()) return false;
  const std::vector<std::string> tidy = Tidied(command.words());
  return IsPrefix(wanted, std::span(tidy).subspan(1));
}

}  // namespace shunt::policy
