// What starts with $ or a backquote.
#include <utility>

#include "base/tasks/budget.h"
#include "syntax/grammar.h"
#include "syntax/printer.h"

namespace shunt::syntax {

void Parser::ScanDollar(bool quoted, bool allow_dollar_quotes) {
  CheckStack();
  const size_t start = position_++;
  JoinSplitToken();
  if (allow_dollar_quotes && (Peek() == '\'' || Peek() == '"')) {
    Peek() == '"' ? ScanDoubleQuotes() : ScanAnsiQuotes();
    parts_.back().typed = arena_.New(TextFrom(start));
    return;
  }

  const Arithmetic* arithmetic = TryDoubleParentheses();
  if (arithmetic == nullptr && Accept("[")) {
    arithmetic = ParseArithmeticText(QuotedUntil::kBracket);
    if (!Accept("]")) FailUnclosed(']');
  }
  if (arithmetic != nullptr) {
    PushText(PartKind::kArithmetic, TextFrom(start));
    parts_.back().arithmetic = arithmetic;
    return;
  }
  if (Peek() == '(') return ScanSubstitution(PartKind::kCommand, start);

  Parameter* parameter = arena_.New<Parameter>();
  if (Accept("{")) {
    ParseBracedParameter(*parameter, quoted);
  } else if (!ParseParameterName(*parameter, /*braced=*/false)) {
    return PushText(PartKind::kLiteral, "$");
  }
  parameter->text = TextFrom(start);
  PushText(PartKind::kParameter, parameter->text);
  parts_.back().parameter = parameter;
}

// Stands on the opening parenthesis.
void Parser::ScanSubstitution(PartKind kind, size_t start) {
  ++position_;
  const size_t alias_depth = suspended_.size();
  // Here-documents begun earlier on this line start after it, not at a newline in here.
  const std::vector<PendingHereDocument> outer = std::exchange(pending_, {});
  ++substitution_depth_;
  const Command* command = ParseList();
  Expect(")");
  --substitution_depth_;
  if (suspended_.size() != alias_depth) Fail("an alias cannot hold half of a substitution");
  pending_.insert(pending_.begin(), outer.begin(), outer.end());
  // bash runs the text that it prints for the tree, and counts its lines from the closing one.
  if (command != nullptr && TextFrom(start).contains('\n') && TextFrom(start).contains("LINENO"))
    command =
        Parser(arena_, arena_.Copy(PrintSubstitution(*command)), 0, Line()).ParseAllStatements();
  if (kind != PartKind::kCommand && command != nullptr) command = InBackground(*command);
  PushText(kind, TextFrom(start));
  parts_.back().command = command;
}

void Parser::ScanBackquotes(bool in_double_quotes) {
  const uint32_t line = Line();
  const size_t start = position_++;
  std::string code;
  while (!Accept("`")) {
    if (AtEnd()) FailUnclosed('`');
    const char next = Peek(1);
    if (Peek() == '\\' &&
        (next == '$' || next == '`' || next == '\\' || (next == '"' && in_double_quotes))) {
      ++position_;
    }
    code += text_[position_++];
  }
  const std::string_view kept = arena_.Copy(code);
  try {
    const Command* command =
        Parser(arena_, kept, 0, line, aliases_, /*extglob=*/false).ParseAllStatements();
    PushText(PartKind::kCommand, TextFrom(start));
    parts_.back().command = command;
  } catch (const SyntaxError&) {
    PushText(PartKind::kBadCommand, kept);
  }
}

// Reads ((...)). Stays put and returns null unless the parentheses close together.
const Arithmetic* Parser::TryDoubleParentheses() {
  const size_t start = position_;
  if (!LooksAt("((") || not_arithmetic_.contains(&text_[start])) return nullptr;
  position_ += 2;
  const Arithmetic* arithmetic = ParseArithmeticText(QuotedUntil::kParenthesis);
  if (Accept("))")) return arithmetic;
  if (AtEnd()) FailUnclosed(')');
  not_arithmetic_.insert(&text_[start]);
  position_ = start;
  return nullptr;
}

const Arithmetic* Parser::ParseArithmeticText(QuotedUntil until) {
  const size_t start = position_;
  const size_t base = parts_.size();
  ScanQuoted(until);
  Arithmetic* arithmetic = arena_.New(Arithmetic{.word = FinishWord(base, start)});
  Word& word = arithmetic->word;
  word.may_glob = word.has_braces = word.has_tilde = false;
  word.is_plain = word.is_constant;
  if (until != QuotedUntil::kParenthesis || LooksAt("))")) Compile(arena_, *arithmetic);
  return arithmetic;
}

}  // namespace shunt::syntax
