#include "toolkit/option_parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/short_names.h"
#include "base/text/text.h"

namespace shunt {
namespace {

using Takes = Option::Takes;
using Parsing = Command::Parsing;

class Parser {
 public:
  Parser(const Command& command, std::span<const std::string> words, WordSink& sink)
      : command_(command), words_(words), sink_(sink) {}

  Request Parse() {
    bool options_allowed =
        command_.parsing == Parsing::kMixed || command_.parsing == Parsing::kOptionsFirst;
    if (command_.parsing == Parsing::kNone && words_.size() == 1) {
      if (words_.front() == "--help") return Request::kHelp;
      if (words_.front() == "--version") return Request::kVersion;
    }
    while (!words_.empty() && request_ == Request::kRun) {
      const std::string_view word = TakeWord();
      if (!options_allowed || !LooksLikeOption(word)) {
        sink_.OnOperand(word);
        if (command_.parsing == Parsing::kOptionsFirst) options_allowed = false;
      } else if (IsOneOf(word, "--")) {
        options_allowed = false;
      } else if (word[1] == '-') {
        ParseLong(word);
      } else {
        ParseLetters(word.substr(1));
      }
    }
    return request_;
  }

 private:
  std::string_view TakeWord() {
    const std::string_view word = words_.front();
    words_ = words_.subspan(1);
    return word;
  }

  bool LooksLikeOption(std::string_view word) const {
    if (word.size() < 2 || word.front() != '-') return false;
    return command_.is_operand == nullptr || !command_.is_operand(word);
  }

  template <typename Predicate>
  const Option* FindOption(Predicate matches) const {
    const auto found = std::ranges::find_if(command_.options, matches);
    return found == command_.options.end() ? nullptr : &*found;
  }

  // False if too few words are left.
  bool TakeValues(const Option& option, Setter::Value attached) {
    const std::size_t wanted = (option.takes == Takes::kTwoValues ? 2 : 1) - (attached ? 1 : 0);
    if (words_.size() < wanted) return false;
    if (attached) sink_.OnOption(option, attached);
    for (std::size_t i = 0; i < wanted; ++i) sink_.OnOption(option, TakeWord());
    return true;
  }

  void ParseLetters(std::string_view letters) {
    while (!letters.empty()) {
      const char letter = letters.front();
      const Option* option = FindOption(
          [&](const Option& known) { return std::ranges::count(known.letters, letter) > 0; });
      if (option == nullptr) {
        if (TakeDashNumber(letters)) continue;
        sink_.OnUnknown(std::string{'-', letter});
        sink_.OnMistake(fmt::format("invalid option -- '{}'", letter));
      }
      letters.remove_prefix(1);
      if (option == nullptr) continue;
      if (option->takes == Takes::kNothing) {
        sink_.OnOption(*option, std::nullopt);
        continue;
      }
      const Setter::Value attached = letters.empty() ? Setter::Value() : letters;
      if (option->takes == Takes::kOptionalValue) {
        sink_.OnOption(*option, attached);
      } else if (!TakeValues(*option, attached)) {
        sink_.OnMistake(fmt::format("option requires an argument -- '{}'", letter));
      }
      return;
    }
  }

  bool TakeDashNumber(std::string_view& letters) {
    const Option* option = FindOption([](const Option& known) { return known.takes_dash_number; });
    const std::string_view digits(letters.begin(), std::ranges::find_if_not(letters, IsDigit));
    if (option == nullptr || digits.empty()) return false;
    sink_.OnOption(*option, digits);
    letters.remove_prefix(digits.size());
    return true;
  }

  void ParseLong(std::string_view word) {
    const std::size_t equals = word.find('=');
    std::string_view name = word.substr(0, equals).substr(2);
    const Option* option = FindLong(word, name);
    if (option == nullptr) return;

    const Setter::Value attached =
        equals == std::string_view::npos ? Setter::Value() : word.substr(equals + 1);
    if (option->takes == Takes::kNothing && attached) {
      sink_.OnMistake(fmt::format("option '--{}' doesn't allow an argument", name));
    } else if (option->takes == Takes::kNothing || option->takes == Takes::kOptionalValue) {
      sink_.OnOption(*option, attached);
    } else if (!TakeValues(*option, attached)) {
      sink_.OnMistake(fmt::format("option '--{}' requires an argument", name));
    }
  }

  // Completes an abbreviated `name`. Null after a mistake, or a request for help or the version.
  const Option* FindLong(std::string_view word, std::string_view& name) {
    std::vector<std::pair<const Option*, std::string_view>> candidates;
    for (const Option& option : command_.options) {
      for (const std::string_view known : option.names) {
        if (known == name) return &option;
        const bool listed = !candidates.empty() && candidates.back().first == &option;
        if (command_.abbreviates && known.starts_with(name) && !listed)
          candidates.emplace_back(&option, known);
      }
    }
    if (name == "help" || name == "version") {
      request_ = name == "help" ? Request::kHelp : Request::kVersion;
    } else if (candidates.size() == 1) {
      name = candidates.front().second;
      return candidates.front().first;
    } else if (candidates.empty()) {
      sink_.OnUnknown(word.substr(0, word.find('=')));
      sink_.OnMistake(fmt::format("unrecognized option '{}'", word));
    } else {
      std::string message = fmt::format("option '{}' is ambiguous; possibilities:", word);
      for (const auto& [option, known] : candidates) message += fmt::format(" '--{}'", known);
      sink_.OnMistake(std::move(message));
    }
    return nullptr;
  }

  const Command& command_;
  std::span<const std::string> words_;
  WordSink& sink_;
  Request request_ = Request::kRun;
};

}  // namespace

Request ParseWords(const Command& command, std::span<const std::string> words, WordSink& sink) {
  if (command.rewrite == nullptr) return Parser(command, words, sink).Parse();
  std::vector<std::string> rewritten(words.begin(), words.end());
  command.rewrite(rewritten);
  return Parser(command, rewritten, sink).Parse();
}

}  // namespace shunt
