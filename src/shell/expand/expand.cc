// Whole words, to fields and to strings.
#include "shell/expand/expand.h"

#include <algorithm>

#include "shell/expand/assignment.h"
#include "shell/expand/braces.h"
#include "shell/expand/expander.h"
#include "shell/expand/patterns.h"
#include "shell/shell.h"
#include "syntax/parser.h"

namespace shunt::shell {
namespace {

// Tildes expand in such a word even if it is only an argument.
bool LooksLikeAssignment(std::string_view text) {
  const size_t equals = text.find('=');
  return equals != std::string_view::npos &&
         syntax::IsName(text.substr(0, text.find_first_of("[+=")));
}

void AddFields(Shell& shell, const syntax::Word& word, Fields& out) {
  const bool is_assignment =
      word.has_tilde && !shell.options.posix && LooksLikeAssignment(word.text);
  Expander(shell, out).AddWord(word, is_assignment ? Tildes::kInAssignment : Tildes::kAtStart);
  out.EndField();
}

void AddBraceFields(Shell& shell, const syntax::Word& word, Fields& out) {
  for (std::string& text : ExpandBraces(word)) {
    if (text.find_first_of("'\"\\$`*?[(~") == std::string::npos) {
      if (!text.empty()) out.AddField(std::move(text));
      continue;
    }
    CheckBudget();
    const auto arena = std::make_shared<syntax::Arena>();
    if (const syntax::Parsed<const syntax::Word*> parsed = syntax::ParseWord(*arena, text)) {
      AddFields(shell, **parsed, out);
    } else {
      out.AddField(std::move(text));
    }
  }
}

void AddWord(Shell& shell, const syntax::Word& word, Fields& out) {
  if (word.is_plain) return out.AddField(std::string(word.value));
  if (word.has_braces && shell.options.braceexpand) return AddBraceFields(shell, word, out);
  AddFields(shell, word, out);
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
    text.append("[").append(ExpandToString(shell, assignment.subscript->word)).append("]");
  }
  text += assignment.append ? "+=" : "=";
  return text += ExpandValue(shell, assignment.value);
}

bool Matches(Shell& shell, const syntax::Word& pattern, std::string_view subject, bool extended) {
  const bool ignore_case = shell.options.nocasematch;
  if (pattern.is_plain && !ignore_case) return pattern.value == subject;
  return CompilePattern(shell, pattern, {.extended = extended, .ignore_case = ignore_case})
      .Matches(subject);
}

}  // namespace

void ExpandWords(Shell& shell, syntax::Nodes<syntax::Word> words,
                 std::vector<std::string>& fields) {
  Fields out(shell, fields);
  for (const syntax::Word& word : words) AddWord(shell, word, out);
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
    } else {
      AddWord(shell, word, out);
    }
  }
}

std::string ExpandToString(Shell& shell, const syntax::Word& word) {
  if (word.is_constant && !word.has_tilde) return std::string(word.value);
  return ExpandFor(shell, word, Fields::Reader::kNone);
}

std::string ExpandToPattern(Shell& shell, const syntax::Word& word) {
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
