// The inside of [[ ]].
#include <algorithm>
#include <array>

#include "base/tasks/budget.h"
#include "syntax/grammar.h"

namespace shunt::syntax {
namespace {

bool IsUnaryOperator(std::string_view word) {
  return word.size() == 2 && word[0] == '-' &&
         std::string_view("abcdefghknoprstuvwxzGLNORS").contains(word[1]);
}

bool IsBinaryOperator(std::string_view word) {
  static constexpr std::array<std::string_view, 15> kOperators = {
      "==",  "=",   "!=",  "=~",  "<",   ">",   "-eq", "-ne",
      "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"};
  return std::ranges::find(kOperators, word) != kOperators.end();
}

}  // namespace

Command* Parser::ParseConditional() {
  Conditional* command = NewCommand<Conditional>();
  command->condition = ParseConditionChain(ConditionKind::kOr);
  if (!AcceptKeyword("]]")) FailInCondition("expected `]]'");
  return command;
}

// Terms joined by && for kAnd; such chains joined by || for kOr.
const Condition* Parser::ParseConditionChain(ConditionKind kind) {
  const bool is_or = kind == ConditionKind::kOr;
  std::vector<const Condition*> children;
  do {
    children.push_back(is_or ? ParseConditionChain(ConditionKind::kAnd) : ParseConditionTerm());
    SkipLines();
  } while (Accept(is_or ? "||" : "&&"));
  if (children.size() == 1) return children.front();
  return arena_.New(Condition{.kind = kind, .children = Keep(children)});
}

const Condition* Parser::ParseConditionTerm() {
  CheckStack();
  SkipLines();
  Condition* term = arena_.New<Condition>();
  if (Accept("(")) {
    term->kind = ConditionKind::kGroup;
    term->children = Keep(std::vector{ParseConditionChain(ConditionKind::kOr)});
    if (!Accept(")")) FailInCondition("expected `)'");
  } else if (AcceptKeyword("!")) {
    term->kind = ConditionKind::kNot;
    term->children = Keep(std::vector{ParseConditionTerm()});
  } else {
    ParseConditionTest(*term);
  }
  return term;
}

void Parser::ParseConditionTest(Condition& test) {
  if (!AtConditionWord()) FailInCondition("expected an expression");
  test.left = ParseWord();
  SkipBlanks();
  if (IsUnaryOperator(test.left.text)) {
    if (!AtConditionWord()) FailInCondition("expected an argument to the unary operator");
    test.op = test.left.text;
    test.left = ParseWord();
    return;
  }
  const std::string_view token = PeekToken();
  if (token == "]]" || token == "&&" || token == "||" || token == ")") {
    test.op = "-n";
    return;
  }
  if (!IsBinaryOperator(token)) FailInCondition("conditional binary operator expected");
  test.kind = ConditionKind::kBinary;
  test.op = token;
  position_ += token.size();
  SkipBlanks();
  const bool is_regex = token == "=~";
  if (!AtConditionWord() && !(is_regex && (Peek() == '(' || Peek() == '|'))) {
    FailInCondition("expected an argument to the binary operator");
  }
  test.right = ParseWord(is_regex               ? Until::kRegexEnd
                         : token.ends_with('=') ? Until::kPatternEnd
                                                : Until::kMetacharacter);
}

bool Parser::AtConditionWord() const { return AtWord() && PeekBareWord() != "]]"; }

void Parser::FailInCondition(std::string_view expectation) {
  if (AtEnd()) {
    throw SyntaxError{
        .message = "unexpected EOF while looking for `]]'", .line = Line(), .incomplete = true};
  }
  throw SyntaxError{.message = "syntax error in conditional expression: unexpected token `" +
                               std::string(PeekToken()) + "', " + std::string(expectation),
                    .line = Line(),
                    .is_in_condition = true};
}

}  // namespace shunt::syntax
