// Simple commands, with their assignments and array literals.
#include "base/tasks/budget.h"
#include "base/text/short_names.h"
#include "syntax/grammar.h"

namespace shunt::syntax {
namespace {

bool IsDeclaration(std::string_view name) {
  return IsOneOf(name, "local", "export", "declare", "readonly", "typeset");
}

// These take name=(...) as an argument, though only as text.
bool TakesArrayText(std::string_view name) { return IsOneOf(name, "eval", "let", "alias"); }

}  // namespace

Command* Parser::ParseSimpleCommand() {
  SimpleCommand* command = NewCommand<SimpleCommand>();
  std::vector<Assignment> assignments;
  std::vector<Redirection> redirections;
  constexpr size_t kUsualWords = 8;
  words_.reserve(kUsualWords);
  commands_.reserve(kUsualWords);
  const size_t base = words_.size();
  std::string_view name;
  for (size_t tokens = 0;; ++tokens) {
    // bash takes a command's line once it has seen enough to know that it defines no function.
    if (tokens == 1 || (tokens == 2 && assignments.empty())) command->line = Line();
    SkipBlanks();
    const bool is_first_word = words_.size() == base;
    if ((is_first_word && tokens > 0) || alias_follows_) ExpandAliases();
    if (ParseRedirection(redirections)) continue;
    if (!AtWord()) {
      if (tokens == 0) FailUnexpected();
      break;
    }
    if (is_first_word) {
      const Word word = ParseAssignmentOrWord(WordPlace::kPrefix);
      if (word.assignment != nullptr) {
        assignments.push_back(*word.assignment);
      } else {
        name = word.text;
        words_.push_back(word);
      }
    } else if (IsDeclaration(name) || TakesArrayText(name)) {
      words_.push_back(ParseAssignmentOrWord(WordPlace::kDeclaration));
      if (!IsDeclaration(name)) words_.back().assignment = nullptr;
    } else {
      words_.push_back(ParseWord());
    }
  }
  command->words = Take(words_, base);
  if (command->words.size() == 1 && assignments.empty() && redirections.empty() && Accept("(")) {
    Expect(")");
    Command* function = ParseFunctionBody(command->words.front());
    function->offset = command->offset;
    return function;
  }
  command->assignments = Keep(assignments);
  command->redirections = Keep(redirections);
  return command;
}

// Reads an optional [subscript] and then = or +=. What it reads is also pushed as parts, so that
// nothing is parsed twice if the word turns out to be no assignment.
bool Parser::ParseAssignmentTarget(Until until, const Subscript*& subscript, bool& append) {
  size_t start = position_;
  Word inside;
  const bool has_subscript = Accept("[");
  if (has_subscript) {
    PushLiteralFrom(start);
    inside = ParseWord(until);
    PushParts(inside.parts);
    start = position_;
    if (!Accept("]")) {
      if (until == Until::kBracket) FailUnclosed(']');
      return false;
    }
  }
  append = Accept("+=");
  const bool is_assignment = append || Accept("=");
  PushLiteralFrom(start);
  if (is_assignment && has_subscript) subscript = MakeSubscript(inside);
  return is_assignment;
}

Word Parser::ParseAssignmentOrWord(WordPlace place) {
  const size_t start = position_;
  const size_t base = parts_.size();
  if (IsNameStart(Peek())) {
    while (IsNameCharacter(Peek())) ++position_;
  }
  if (position_ == start || (Peek() != '=' && Peek() != '+' && Peek() != '[')) {
    position_ = start;
    return ParseWord();
  }
  Assignment assignment{.name = TextFrom(start)};
  PushLiteralFrom(start);
  const Until until =
      place == WordPlace::kPrefix ? Until::kBracket : Until::kBracketOrMetacharacter;
  if (!ParseAssignmentTarget(until, assignment.subscript, assignment.append)) {
    ScanUnquoted(Until::kMetacharacter);
    return FinishWord(base, start);
  }
  const size_t value_start = position_;
  const size_t value_base = parts_.size();
  if (Peek() == '(') {
    assignment.elements = ParseArrayElements();
    assignment.is_array = !AtWord();  // a=(1 2)x assigns a string.
    if (place == WordPlace::kDeclaration || !assignment.is_array) {
      PushArraySpelling(assignment.elements);
    }
  }
  if (!assignment.is_array) {
    ScanUnquoted(Until::kMetacharacter);
    assignment.value = FinishWord(value_base, value_start);
    if (place == WordPlace::kDeclaration) PushParts(assignment.value.parts);
  }
  Word word = FinishWord(base, start);
  assignment.text = word.text;
  word.assignment = arena_.New(assignment);
  return word;
}

Nodes<ArrayElement> Parser::ParseArrayElements() {
  ++position_;
  std::vector<ArrayElement> elements;
  for (SkipLines(); !Accept(")"); SkipLines()) {
    if (AtEnd()) FailUnclosed(')');
    if (!AtWord()) FailUnexpected();
    RequireMemory(elements.size() * sizeof(ArrayElement));
    elements.push_back(ParseArrayElement());
  }
  return Keep(elements);
}

ArrayElement Parser::ParseArrayElement() {
  ArrayElement element;
  const size_t start = position_;
  const size_t base = parts_.size();
  if (Peek() == '[' && ParseAssignmentTarget(Until::kBracket, element.key, element.append)) {
    element.value = ParseWord();
    PushParts(element.value.parts);
    element.word = FinishWord(base, start);
  } else {
    ScanUnquoted(Until::kMetacharacter);
    element.word = element.value = FinishWord(base, start);
  }
  return element;
}

void Parser::PushArraySpelling(Nodes<ArrayElement> elements) {
  PushText(PartKind::kLiteral, "(");
  for (const ArrayElement& element : elements) {
    if (&element != elements.data()) PushText(PartKind::kLiteral, " ");
    PushParts(element.word.parts);
  }
  PushText(PartKind::kLiteral, ")");
}

Nodes<ArrayElement> Parser::ParseWholeArrayLiteral() {
  if (Peek() != '(') FailUnexpected();
  const Nodes<ArrayElement> elements = ParseArrayElements();
  if (!AtEnd()) FailUnexpected();
  return elements;
}

}  // namespace shunt::syntax
