// Whole words, to fields and to strings.
#include "shell/expand/expand.h"

#include <algorithm>

#include "base/text/text.h"
#include "base/text/unicode.h"
#include "shell/errors.h"
#include "shell/expand/assignment.h"
#include "shell/expand/braces.h"
#include "shell/expand/expander.h"
#include "shell/expand/patterns.h"
#include "shell/expand/simple_words.h"
#include "shell/quoting.h"
#include "shell/shell.h"
#include "shell/variables/access.h"
#include "shell/variables/plain_text.h"
#include "syntax/parser.h"

namespace shunt::shell {
namespace {

// Tildes expand in such a word even if it is only an argument.
bool LooksLikeAssignment(std::string_view text) {
  const size_t equals = text.find('=');
  return equals != std::string_view::npos &&
         syntax::IsName(text.substr(0, text.find_first_of("[+=")));
}

void AddFields(Shell& shell, const syntax::Word& word, Tildes tildes, Fields& out) {
  Expander(shell, out).AddWord(word, tildes);
  out.EndField();
}

void AddBraceFields(Shell& shell, const syntax::Word& word, Fields& out) {
  const auto is_field = [](std::string_view text) {
    return !text.empty() && std::ranges::none_of(text, [](char c) {
      return !IsAlnum(c) && std::string_view("'\"\\$`*?[(~").contains(c);
    });
  };
  std::vector<std::string> texts = ExpandBraces(word);
  if (std::ranges::all_of(texts, is_field)) return out.AddFields(std::move(texts));
  for (std::string& text : texts) {
    if (text.empty()) continue;
    if (is_field(text)) {
      out.AddField(std::move(text));
      continue;
    }
    CheckBudget();
    const auto arena = std::make_shared<syntax::Arena>();
    if (const syntax::Parsed<const syntax::Word*> parsed = syntax::ParseWord(*arena, text)) {
      AddFields(shell, **parsed, Tildes::kAtStart, out);
    } else if (text.contains('`') && !text.ends_with('`')) {
      AbortStatement(shell, "bad substitution: no closing \"`\" in {}",
                     text.substr(text.rfind('`')));
    } else {
      out.AddField(std::move(text));
    }
  }
}

void AddWord(Shell& shell, const syntax::Word& word, Fields& out, bool is_item = false) {
  if (const std::optional<std::string_view> field = PeekField(shell, word))
    return out.AddField(std::string(*field));
  if (word.has_braces && shell.options.braceexpand) return AddBraceFields(shell, word, out);
  const bool is_assignment =
      word.has_tilde && !is_item && !shell.options.posix && LooksLikeAssignment(word.text);
  AddFields(shell, word, is_assignment ? Tildes::kInAssignment : Tildes::kAtStart, out);
}

// Whether the word is name[key], with an unquoted name that is an associative array.
bool NamesKey(Shell& shell, const syntax::Word& word) {
  const std::string_view name = word.text.substr(0, word.text.find('['));
  return word.text.ends_with(']') && syntax::IsName(name) && !shell.options.assoc_expand_once &&
         (GetAttributes(shell, name).value_or(0) & kAssociative) != 0;
}

// Whether `declare -A name=(...)` or the like is about to assign to an associative array.
bool DeclaresAssociative(Shell& shell, std::span<const std::string> words, syntax::Name name) {
  const auto has_option = [&](char letter) {
    return std::ranges::any_of(words, [letter](const std::string& word) {
      return word.starts_with('-') && word.contains(letter);
    });
  };
  if (has_option('A') || has_option('a')) return has_option('A');
  const bool is_local = shell.in_function() && !has_option('g') && words.front() != "export" &&
                        words.front() != "readonly";
  if (is_local && shell.variables.Find(name).level != shell.variables.FunctionLevel()) return false;
  return (GetAttributes(shell, name).value_or(0) & kAssociative) != 0;
}

std::string ExpandDeclaration(Shell& shell, const syntax::Assignment& assignment) {
  std::string text(assignment.name.text);
  if (assignment.subscript != nullptr) {
    text.append("[").append(ExpandKey(shell, assignment.subscript->word)).append("]");
  }
  text += assignment.append ? "+=" : "=";
  return text += ExpandValue(shell, assignment.value);
}

bool Matches(Shell& shell, const syntax::Word& pattern, std::string_view subject, bool extended) {
  const bool ignore_case = shell.options.nocasematch;
  if (const auto matches = ignore_case ? std::nullopt : MatchesSimply(pattern, subject))
    return *matches;
  const PatternOptions options{.extended = extended, .ignore_case = ignore_case};
  if (pattern.is_constant && !pattern.has_quotes && !pattern.has_tilde && IsAscii(subject))
    return MatchesGlob(shell, pattern.value, options, subject);
  const std::string text = ExpandToPattern(shell, pattern);
  // bash compares bytes if the pattern has a part of a character.
  if (NeedsWidening(shell, subject) || (!IsAscii(subject) && !IsValidUtf8(text)))
    return Pattern(Widen(text), options).Matches(Widen(subject));
  return MatchesGlob(shell, text, options, subject);
}

}  // namespace

std::optional<std::string_view> PeekField(Shell& shell, const syntax::Word& word) {
  if (word.is_plain) return word.value;
  const Text* const text = FindShortText(shell, word.variable);
  if (text == nullptr || (!word.has_quotes && !IsOneField(shell, text->view())))
    return std::nullopt;
  return text->view();
}

void ExpandWords(Shell& shell, syntax::Nodes<syntax::Word> words,
                 std::vector<std::string>& fields) {
  Fields out(shell, fields);
  for (const syntax::Word& word : words) AddWord(shell, word, out);
}

void ExpandItem(Shell& shell, const syntax::Word& word, std::vector<std::string>& items) {
  Fields out(shell, items);
  AddWord(shell, word, out, /*is_item=*/true);
}

void ExpandArguments(Shell& shell, syntax::Nodes<syntax::Word> words, Arguments& arguments) {
  Fields out(shell, arguments.words);
  for (const syntax::Word& word : words) {
    const syntax::Assignment* assignment = word.assignment;
    if (assignment != nullptr && assignment->is_array) {
      const bool is_associative = DeclaresAssociative(shell, arguments.words, assignment->name);
      ArrayLiteral literal = ExpandArrayLiteral(shell, assignment->elements, is_associative);
      if (shell.options.xtrace) TraceArrayArgument(shell, *assignment, literal);
      arguments.arrays.push_back({arguments.words.size(), assignment, std::move(literal)});
      out.AddField(std::string(assignment->name.text));
    } else if (assignment != nullptr && !word.is_plain && !word.has_braces) {
      out.AddField(ExpandDeclaration(shell, *assignment));
    } else if (word.may_glob && word.has_quotes && !arguments.words.empty() &&
               arguments.words.front() == "unset" && NamesKey(shell, word)) {
      out.AddField(ExpandToReference(shell, word));
    } else {
      AddWord(shell, word, out);
    }
  }
}

std::string ExpandToString(Shell& shell, const syntax::Word& word) {
  if (word.is_constant && !word.has_tilde) return std::string(word.value);
  if (IsSimple(shell, word)) return JoinSimple(shell, word);
  return ExpandFor(shell, word, Fields::Reader::kNone);
}

std::string ExpandToReference(Shell& shell, const syntax::Word& word) {
  std::string text = ExpandToString(shell, word);
  if (!NamesKey(shell, word)) return text;
  const size_t start = text.find('[') + 1;
  const size_t size = text.size() - start - 1;
  return text.replace(start, size, SingleQuote(text.substr(start, size)));
}

std::string ExpandKey(Shell& shell, const syntax::Word& word) {
  if (!word.has_tilde) return ExpandToString(shell, word);
  syntax::Word literal = word;
  literal.has_tilde = false;
  return ExpandToString(shell, literal);
}

std::string ExpandToPattern(Shell& shell, const syntax::Word& word) {
  if (word.is_constant && !word.has_quotes && !word.has_tilde) return std::string(word.value);
  return ExpandFor(shell, word, Fields::Reader::kPattern);
}

std::string ExpandToRegex(Shell& shell, const syntax::Word& word) {
  return ExpandFor(shell, word, Fields::Reader::kRegex);
}

bool MatchesPattern(Shell& shell, const syntax::Word& pattern, std::string_view subject) {
  return Matches(shell, pattern, subject, /*extended=*/true);
}

bool MatchesCasePattern(Shell& shell, const syntax::Word& pattern, std::string_view subject) {
  return Matches(shell, pattern, subject, shell.options.extglob);
}

}  // namespace shunt::shell
